import { useEffect, useState } from "preact/hooks";
import { type Shorthand, v1 } from "scenecast";
import { report } from "../components/notices.js";
import type { SceneState } from "../scene/scene-state.js";

/** Watches the nodes that `filter` selects, while the component is rendered and the view is live. */
export function useWatch(
  state: SceneState,
  filter: Shorthand<v1.NodeFilter>,
  take: (event: v1.WatchEvent) => void | Promise<void>,
): void {
  const live = state.connection.value.state === "live";
  useEffect(() => {
    if (!live) return;
    const leaving = new AbortController();
    const { signal } = leaving;
    const follow = async (): Promise<void> => {
      for await (const event of state.remote.watch({
        filter,
        maxRate: 10,
        signal,
      }))
        await take(event);
    };
    // If the scene or the server has gone, the view is about to say so.
    follow().catch((error: unknown) => setTimeout(() => signal.aborted || report(error), 1000));
    return () => leaving.abort();
  }, [state, JSON.stringify(filter), live]);
}

/** The nodes that have a component, by ID. They are read again when that component changes. */
export function useNodesWith(state: SceneState, component: string): [string, v1.Node][] {
  const [nodes, setNodes] = useState<[string, v1.Node][]>([]);
  useWatch(state, { component }, async ({ kind, changes }) => {
    const touches = ({ nodeId, whole, deleted, fields }: v1.Change): boolean =>
      nodeId !== undefined && (whole || deleted || fields.includes(component));
    if (kind !== v1.WatchEventKind.SNAPSHOT && !changes.some(touches)) return;
    const { scene } = await state.remote.read({ component });
    setNodes(Object.entries(scene.nodes).sort(([a], [b]) => a.localeCompare(b)));
  });
  return nodes;
}
