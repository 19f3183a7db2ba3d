// A scene's hierarchy, with no more of each node than the tree shows.
import { v1 } from "scenecast";
import type { IconName } from "../components/icon.js";
import type { PartList, PartLists } from "./part-lists.js";

interface Entry {
  /** A node's ID, or empty. */
  parent: string;
  visible: boolean;
  /** Those of KINDS that it has. */
  components: string[];
}

export interface Row {
  /** Of a node or a part. Empty for a part that has not been fetched. */
  id: string;
  label: string;
  depth: number;
  icon: IconName;
  visible: boolean;
  /** Undefined if it has no children. */
  expanded: boolean | undefined;
  /** For a part: where it comes from. */
  list?: PartList;
  index?: number;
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
  note: "note",
  viewpoint: "video",
} as const;
const COMPONENTS = Object.keys(KINDS) as (keyof typeof KINDS)[];
const collator = new Intl.Collator(undefined, { numeric: true });
const byName = (a: string, b: string): number => collator.compare(a, b);

// Each costs the server a call.
export const MOST_SEARCHED_MODELS = 64;

export class Outline {
  readonly #entries = new Map<string, Entry>();
  /** By parent, in order. It is worked out when it is needed. */
  #children: Map<string, string[]> | undefined;

  constructor(private readonly parts: PartLists) {}

  /** Whether the tree looks different afterwards. */
  apply({ kind, changes }: v1.WatchEvent): boolean {
    let changed = kind === v1.WatchEventKind.SNAPSHOT;
    if (changed) {
      for (const id of this.models()) this.parts.outdate(id);
      this.#entries.clear();
    }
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
      if (!before || !(given("model") || given("parts")) || !after.components.includes("model"))
        continue;
      this.parts.outdate(nodeId);
      changed = true;
    }
    if (changed) this.#children = undefined;
    return changed;
  }

  parentOf(id: string): string {
    return this.#entries.get(id)?.parent ?? "";
  }

  models(): string[] {
    return [...this.#entries.keys()].filter((id) => this.#hasModel(id)).sort(byName);
  }

  /** With a search, the nodes whose IDs have it and the parts whose names or properties do, wherever they are. */
  rows(expanded: ReadonlySet<string>, search: string): Row[] {
    const wanted = search.trim().toLowerCase();
    const rows: Row[] = [];
    const addParts = (list: PartList, depth: number): void => {
      for (let index = 0; index < list.parts.length; index++) {
        const {
          name = "",
          visible = true,
          childCount = 0,
          triangles = 0,
        } = list.parts[index] ?? {};
        const id = name && `${list.node}/${name}`;
        const open = childCount > 0 && !wanted ? expanded.has(id) : undefined;
        const icon = triangles ? "cube" : "dot";
        rows.push({
          id,
          label: wanted ? id : name,
          depth,
          icon,
          visible,
          expanded: open,
          list,
          index,
        });
        if (open) addParts(this.parts.below(id), depth + 1);
      }
    };
    if (wanted) {
      const ids = [...this.#entries.keys()].filter((id) => id.toLowerCase().includes(wanted));
      for (const id of ids.sort(byName)) rows.push(this.#rowOf(id, 0, undefined));
      for (const id of this.models().slice(0, MOST_SEARCHED_MODELS))
        addParts(this.parts.found(id, search.trim()), 0);
      return rows;
    }
    const children = (this.#children ??= this.#groupByParent());
    const add = (parent: string, depth: number): void => {
      for (const id of children.get(parent) ?? []) {
        const open = children.has(id) || this.#hasModel(id) ? expanded.has(id) : undefined;
        rows.push(this.#rowOf(id, depth, open));
        if (open) add(id, depth + 1);
        if (open && this.#hasModel(id)) addParts(this.parts.below(id), depth + 1);
      }
    };
    add("", 0);
    return rows;
  }

  #hasModel(id: string): boolean {
    return this.#entries.get(id)?.components.includes("model") ?? false;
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
    return { id, label: id, depth, icon: kind ? KINDS[kind] : "dot", visible, expanded };
  }
}
