// A scene's hierarchy, with no more of each node than the tree shows.
import { v1 } from "scenecast";
import type { IconName } from "../components/icon.js";

interface Entry {
  /** A node's ID, or empty. */
  parent: string;
  visible: boolean;
  /** Those of KINDS that it has. */
  components: string[];
}

export interface Row {
  id: string;
  depth: number;
  icon: IconName;
  visible: boolean;
  /** Undefined if it has no children. */
  expanded: boolean | undefined;
}

// The first that a node has gives its icon.
const KINDS = {
  model: "cube",
  mesh: "cube",
  billboard: "cube",
  decal: "cube",
  camera: "video",
  light: "light",
  emitter: "sparks",
  effect: "sparks",
  label: "text",
  overlay: "text",
} as const;
const COMPONENTS = Object.keys(KINDS) as (keyof typeof KINDS)[];
const collator = new Intl.Collator(undefined, { numeric: true });
const byName = (a: string, b: string): number => collator.compare(a, b);

export class Outline {
  readonly #entries = new Map<string, Entry>();
  /** By parent, in order. It is worked out when it is needed. */
  #children: Map<string, string[]> | undefined;

  /** Whether the tree looks different afterwards. */
  apply({ kind, changes }: v1.WatchEvent): boolean {
    let changed = kind === v1.WatchEventKind.SNAPSHOT;
    if (changed) this.#entries.clear();
    for (const { nodeId, deleted, whole, fields, node } of changes) {
      if (nodeId === undefined) continue;
      const before = this.#entries.get(nodeId);
      const given = (field: string): boolean => whole || !before || fields.includes(field);
      const after: Entry = {
        parent: given("parent") ? (node?.parent?.split("/")[0] ?? "") : (before?.parent ?? ""),
        visible: given("visible") ? (node?.visible ?? true) : (before?.visible ?? true),
        components: COMPONENTS.filter((name) =>
          given(name) ? node?.[name] : before?.components.includes(name),
        ),
      };
      if (deleted) this.#entries.delete(nodeId);
      else this.#entries.set(nodeId, after);
      changed ||= deleted || JSON.stringify(before) !== JSON.stringify(after);
    }
    if (changed) this.#children = undefined;
    return changed;
  }

  parentOf(id: string): string {
    return this.#entries.get(id)?.parent ?? "";
  }

  /** With a search, the nodes whose IDs have it, wherever they are. */
  rows(expanded: ReadonlySet<string>, search: string): Row[] {
    const wanted = search.trim().toLowerCase();
    if (wanted)
      return [...this.#entries.keys()]
        .filter((id) => id.toLowerCase().includes(wanted))
        .sort(byName)
        .map((id) => this.#rowOf(id, 0, undefined));
    const children = (this.#children ??= this.#groupByParent());
    const rows: Row[] = [];
    const add = (parent: string, depth: number): void => {
      for (const id of children.get(parent) ?? []) {
        rows.push(this.#rowOf(id, depth, children.has(id) ? expanded.has(id) : undefined));
        if (expanded.has(id)) add(id, depth + 1);
      }
    };
    add("", 0);
    return rows;
  }

  #groupByParent(): Map<string, string[]> {
    const children = new Map<string, string[]>();
    for (const [id, { parent }] of this.#entries) {
      const siblings = children.get(parent) ?? [];
      siblings.push(id);
      children.set(parent, siblings);
    }
    for (const siblings of children.values()) siblings.sort(byName);
    return children;
  }

  #rowOf(id: string, depth: number, expanded: boolean | undefined): Row {
    const { visible = true, components = [] } = this.#entries.get(id) ?? {};
    const kind = COMPONENTS.find((name) => components.includes(name));
    return { id, depth, icon: kind ? KINDS[kind] : "dot", visible, expanded };
  }
}
