// The parts that the tree shows. They are fetched a page at a time, as their rows come into sight.
import { type PartQuery, type RemoteScene, splitName, type v1 } from "scenecast";

const PAGE = 200;

/** The children of one part, a model's root parts, or the parts that a search finds. */
export class PartList {
  /** It has holes where a page has not come. Until the first has, it is one hole. */
  parts = new Array<v1.PartInfo | undefined>(1);
  readonly #pages = new Map<number, Promise<void>>();

  constructor(
    readonly node: string,
    private readonly fetch: (query: PartQuery) => Promise<v1.ModelInfo>,
    private readonly onChange: () => void,
  ) {}

  need(index: number): Promise<void> {
    const firstPart = index - (index % PAGE);
    const page = this.#pages.get(firstPart) ?? this.#load(firstPart);
    this.#pages.set(firstPart, page);
    return page;
  }

  /** What it has goes on showing until it has been fetched again. */
  outdate(): void {
    this.#pages.clear();
    if (this.parts.length === 0) this.parts.length = 1;
  }

  async #load(firstPart: number): Promise<void> {
    // The model or the parent may be gone, which the watch is about to say.
    const info = await this.fetch({ firstPart, maxParts: PAGE }).catch(() => undefined);
    this.parts.length = info?.partCount ?? 0;
    for (const [offset, part] of info?.parts.entries() ?? []) this.parts[firstPart + offset] = part;
    this.onChange();
  }
}

export class PartLists {
  readonly #children = new Map<string, PartList>();
  readonly #found = new Map<string, PartList>();
  #search = "";

  constructor(
    private readonly remote: RemoteScene,
    private readonly onChange: () => void,
  ) {}

  /** For a node with a model, or a part. */
  below(name: string): PartList {
    const { node, part } = splitName(name);
    return this.#list(this.#children, name, node, { parent: part });
  }

  found(node: string, search: string): PartList {
    if (search !== this.#search) this.#found.clear();
    this.#search = search;
    return this.#list(this.#found, node, node, { where: { search } });
  }

  outdate(node: string): void {
    for (const list of [...this.#children.values(), ...this.#found.values()])
      if (list.node === node) list.outdate();
  }

  /** Fetches the way down to a part, and returns the names of its node and of the parts above it. */
  async ancestorsOf(name: string): Promise<string[]> {
    const { node, part } = splitName(name);
    if (!part) return [];
    const [info] = (await this.remote.describeModel(node, { where: { names: [part] } })).parts;
    const parent = info?.parent ? `${node}/${info.parent}` : node;
    await this.below(parent).need(info?.siblingIndex ?? 0);
    return [parent, ...(await this.ancestorsOf(parent))];
  }

  #list(lists: Map<string, PartList>, key: string, node: string, query: PartQuery): PartList {
    const fetch = (page: PartQuery): Promise<v1.ModelInfo> =>
      this.remote.describeModel(node, { ...query, ...page });
    const list = lists.get(key) ?? new PartList(node, fetch, this.onChange);
    lists.set(key, list);
    return list;
  }
}
