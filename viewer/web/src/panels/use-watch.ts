import { useEffect } from "preact/hooks";
import type { v1 } from "scenecast";
import { report } from "../components/notices.js";
import type { SceneState } from "../scene/scene-state.js";

/** Watches the scene, or one node of it, while the component is rendered and the view is live. */
export function useWatch(
  state: SceneState,
  id: string | undefined,
  take: (event: v1.WatchEvent) => void | Promise<void>,
): void {
  const live = state.connection.value.state === "live";
  useEffect(() => {
    if (!live) return;
    const leaving = new AbortController();
    const { signal } = leaving;
    const follow = async (): Promise<void> => {
      for await (const event of state.remote.watch({
        filter: { ids: id === undefined ? [] : [id] },
        maxRate: 10,
        signal,
      }))
        await take(event);
    };
    // If the scene or the server has gone, the view is about to say so.
    follow().catch((error: unknown) => setTimeout(() => signal.aborted || report(error), 1000));
    return () => leaving.abort();
  }, [state, id, live]);
}
