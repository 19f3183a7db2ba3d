// Moves a node under the pointer, as commits that make one undo step.
import {
  HandleDrag,
  type Movable,
  type Point,
  type PointerClaim,
  type Ray,
  rayThrough,
  readMovable,
  type ScenecastView,
  v1,
  type Vector,
  vectors,
} from "scenecast";
import { attempt } from "../components/notices.js";

const { distance, dot, plus, transformDirection } = vectors;

// A floor that is seen flatter than this is no use.
const LEAST_SLOPE = 0.15;
// Near the horizon a pixel is a long way, so it goes at most this many times as far as it began.
const REACH = 5;

/** The node slides along the ground or, if that is seen edge on, across the picture. */
export class NodeDrag implements PointerClaim {
  #normal: Vector | undefined;
  #started: Promise<[Movable, HandleDrag]> | undefined;

  /** `grabbed` is the point that the pointer went down on. */
  constructor(
    private readonly view: ScenecastView,
    private readonly id: string,
    private readonly grabbed: Vector,
  ) {}

  move(pixel: Point): void {
    const { frame, remote } = this.view;
    if (!frame?.info) return;
    const offset = this.#offsetAlong(rayThrough(frame.info, pixel), frame.info);
    this.view.classList.add("dragging");
    this.#started ??= readMovable(remote, this.id).then((start) => [
      start,
      new HandleDrag(remote, start),
    ]);
    attempt(
      this.#started.then(([start, drag]) => {
        const way = transformDirection(start.worldFromParent.inverse(), offset);
        return drag.moveTo({ ...start, position: plus(start.position, way) });
      }),
    );
  }

  end(): void {
    this.view.classList.remove("dragging");
    if (this.#started) attempt(this.#started.then(([, drag]) => drag.end()));
  }

  #offsetAlong({ origin, direction }: Ray, info: v1.FrameInfo): Vector {
    const back = new DOMMatrix(info.worldFromCamera).transformPoint({ z: 1, w: 0 });
    const up = info.up === v1.UpAxis.Z ? { x: 0, y: 0, z: 1 } : { x: 0, y: 1, z: 0 };
    const normal = (this.#normal ??= Math.abs(dot(direction, up)) < LEAST_SLOPE ? back : up);
    const toGrabbed = plus(this.grabbed, origin, -1);
    const farthest = REACH * distance(toGrabbed);
    const along = dot(normal, toGrabbed) / dot(normal, direction);
    const offset = plus(
      plus(origin, direction, along > 0 && along < farthest ? along : farthest),
      this.grabbed,
      -1,
    );
    return plus(offset, normal, -dot(normal, offset));
  }
}
