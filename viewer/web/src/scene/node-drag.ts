// Moves a node under the pointer, as commits that make one undo step.
import {
  Edit,
  type PointerClaim,
  type Ray,
  rayThrough,
  type ScenecastView,
  type v1,
} from "scenecast";
import { report } from "../components/notices.js";
import { readNode, worldFromParent } from "./transforms.js";

type Vector = Pick<DOMPointReadOnly, "x" | "y" | "z">;

// A floor that is seen flatter than this is no use.
const LEAST_SLOPE = 0.15;
// Near the horizon a pixel is a long way, so it goes at most this many times as far as it began.
const REACH = 5;

function dot(a: Vector, b: Vector): number {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

function plus(a: Vector, b: Vector, times = 1): Vector {
  return { x: a.x + b.x * times, y: a.y + b.y * times, z: a.z + b.z * times };
}

/** The node slides along the ground or, if that is seen edge on, across the picture. */
export class NodeDrag implements PointerClaim {
  #normal: Vector | undefined;
  #start: Promise<{ position: Vector; parentFromWorld: DOMMatrix }> | undefined;
  /** In the world, and not yet committed. */
  #offset: Vector | undefined;
  #committing = false;
  #moved = false;
  #failed = false;

  /** `grabbed` is the point that the pointer went down on. */
  constructor(
    private readonly view: ScenecastView,
    private readonly id: string,
    private readonly grabbed: Vector,
  ) {}

  move(pixel: { x: number; y: number }): void {
    const info = this.view.frame?.info;
    if (!info || this.#failed) return;
    this.#offset = this.#offsetAlong(rayThrough(info, pixel), info);
    this.view.classList.add("dragging");
    if (this.#committing) return;
    this.#commitLatest().catch((error: unknown) => {
      this.#failed = true;
      report(error);
    });
  }

  end(): void {
    this.view.classList.remove("dragging");
  }

  #offsetAlong({ origin, direction }: Ray, info: v1.FrameInfo): Vector {
    const back = new DOMMatrix(info.worldFromCamera).transformPoint({ z: 1, w: 0 });
    const normal = (this.#normal ??=
      Math.abs(direction.y) < LEAST_SLOPE ? back : { x: 0, y: 1, z: 0 });
    const toGrabbed = plus(this.grabbed, origin, -1);
    const farthest = REACH * Math.sqrt(dot(toGrabbed, toGrabbed));
    const distance = dot(normal, toGrabbed) / dot(normal, direction);
    const offset = plus(
      plus(origin, direction, distance > 0 && distance < farthest ? distance : farthest),
      this.grabbed,
      -1,
    );
    return plus(offset, normal, -dot(normal, offset));
  }

  async #readStart(): Promise<{ position: Vector; parentFromWorld: DOMMatrix }> {
    const node = await readNode(this.view.remote, this.id);
    return {
      position: node?.position ?? { x: 0, y: 0, z: 0 },
      parentFromWorld: (await worldFromParent(this.view.remote, node?.parent)).inverse(),
    };
  }

  // One commit at a time, so that a slow network skips positions and does not queue them.
  async #commitLatest(): Promise<void> {
    this.#committing = true;
    const { position, parentFromWorld } = await (this.#start ??= this.#readStart());
    for (let offset; (offset = this.#offset); ) {
      this.#offset = undefined;
      const { x, y, z } = plus(position, parentFromWorld.transformPoint({ ...offset, w: 0 }));
      const edit = new Edit().updateNode(this.id, { position: [x, y, z] });
      await this.view.remote.commit(this.#moved ? edit.mergeUndo() : edit);
      this.#moved = true;
    }
    this.#committing = false;
  }
}
