// What this viewer alone sees differently. A saved viewpoint keeps the same fields.
import { signal } from "@preact/signals";
import { type Shorthand, toShorthand, v1 } from "scenecast";

export type Override = Shorthand<v1.NodeOverride>;

export interface Plane {
  point?: number[];
  normal: number[];
}

export interface Chosen {
  /** For a visitor: the ID of a viewpoint that lies under the rest. */
  savedViewpoint?: string;
  nodes?: Record<string, Override>;
  parts?: Shorthand<v1.PartRule>[];
  ghostOthers?: boolean;
  sections?: Plane[];
  sectionBox?: { center?: number[]; size: number[] };
  style?: { shading?: string; edges?: boolean; outlines?: boolean };
}

/** A node's or a part's name, or the parts of a model that a filter chooses. */
export type Target = string | { node: string; where: Shorthand<v1.PartFilter> };

export class Choices {
  readonly chosen = signal<Chosen>({});

  set(change: Chosen): void {
    this.chosen.value = { ...this.chosen.value, ...change };
  }

  of(name: string): Override {
    const { nodes = {} } = this.chosen.value;
    return (Object.hasOwn(nodes, name) && nodes[name]) || {};
  }

  override(target: Target, change: Override): void {
    const { nodes, parts = [] } = this.chosen.value;
    if (typeof target === "string") {
      if (target) this.set({ nodes: { ...nodes, [target]: { ...this.of(target), ...change } } });
      return;
    }
    const text = JSON.stringify(target);
    const earlier = parts.find(({ node, where }) => JSON.stringify({ node, where }) === text);
    const apply = { ...(earlier?.apply as Override | undefined), ...change };
    this.set({ parts: [...parts.filter((rule) => rule !== earlier), { ...target, apply }] });
  }

  /** Sections and the style stay. */
  showAll(): void {
    this.set({ nodes: {}, parts: [], savedViewpoint: undefined });
  }

  load(viewpoint: v1.SavedViewpoint): void {
    this.chosen.value = toShorthand(v1.SavedViewpointSchema, {
      ...viewpoint,
      title: "",
      pose: undefined,
    });
  }
}
