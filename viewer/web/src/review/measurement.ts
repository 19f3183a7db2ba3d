// Points that have been clicked for measuring.
import { signal } from "@preact/signals";
import { latest, type Point, type ScenecastView, type v1, type Vector } from "scenecast";

const SNAP = { snap: 10 };

export class Measurement {
  /** Two give a distance, and three an angle too. */
  readonly points = signal<Vector[]>([]);
  /** Where a click would go. */
  readonly hovered = signal<v1.Hit | undefined>(undefined);
  readonly hover = latest(async (place: Point) => {
    this.hovered.value = await this.view.pick(place, SNAP).catch(() => undefined);
  });

  constructor(private readonly view: ScenecastView) {}

  async click(place: Point): Promise<void> {
    const { point } = await this.view.pick(place, SNAP);
    const before = this.points.value;
    this.points.value = point ? [...(before.length < 3 ? before : []), point] : [];
  }
}
