// Handles that move, turn and scale a node or a part. The page draws them over the picture.
import type { FrameInfo } from "../../gen/index.js";
import {
  combined,
  cross,
  dot,
  matrixOf,
  normalized,
  ORIGIN,
  plus,
  scaled,
  transformDirection,
  transformPoint,
  type Vector,
} from "../vectors.js";
import { type Point, rayThrough, toScreen } from "../view/projection.js";
import type { Movable } from "./movable.js";

export type HandleMode = "move" | "turn" | "scale";
/** "all" scales the three axes alike. */
export type Handle = "x" | "y" | "z" | "all";

const AXES = ["x", "y", "z"] as const;
const NEXT_AXIS = { x: "y", y: "z", z: "x" } as const;
const RING_STEPS = 48;

/** The handles of one frame. Moving and turning go by the world's axes, and scaling by the subject's own. */
export class Handles {
  /** The frame's pixels along each handle that can be used from here. */
  readonly lines = new Map<Handle, Point[]>();
  readonly #middle: Point;

  /** `length` is in the frame's pixels. */
  constructor(
    readonly subject: Movable,
    private readonly mode: HandleMode,
    private readonly info: FrameInfo,
    private readonly length = 80,
  ) {
    const { center } = subject;
    const up = transformDirection(new DOMMatrix(info.worldFromCamera), { ...ORIGIN, y: 1 });
    const [seen, above] = [toScreen(info, center), toScreen(info, plus(center, up))];
    this.#middle = seen ?? ORIGIN;
    if (!seen || !above) return;
    const metres = length / (seen.y - above.y);
    const pixelAt = (way: Vector): Point => toScreen(info, plus(center, way, metres)) ?? seen;
    for (const handle of AXES) {
      const axis = this.#axisOf(handle);
      const across = this.#axisOf(NEXT_AXIS[handle]);
      const onRing = (_: unknown, step: number): Point => {
        const angle = (2 * Math.PI * step) / RING_STEPS;
        return pixelAt(plus(scaled(across, Math.cos(angle)), cross(axis, across), Math.sin(angle)));
      };
      const tip = pixelAt(axis);
      if (mode === "turn") this.lines.set(handle, Array.from({ length: RING_STEPS + 1 }, onRing));
      // Or else it points at the camera.
      else if (Math.hypot(tip.x - seen.x, tip.y - seen.y) >= 0.15 * length)
        this.lines.set(handle, [pixelAt(scaled(axis, 0.2)), tip]);
    }
    if (mode === "scale") this.lines.set("all", [seen, seen]);
  }

  /** The subject once a handle has been dragged from one pixel to another. */
  dragged(handle: Handle, from: Point, to: Point): Movable {
    const { subject } = this;
    const parentFromWorld = subject.worldFromParent.inverse();
    if (this.mode === "move") {
      const way = scaled(this.#axisOf(handle), this.#along(handle, to) - this.#along(handle, from));
      const position = plus(subject.position, transformDirection(parentFromWorld, way));
      return { ...subject, position, center: plus(subject.center, way) };
    }
    const center = transformPoint(parentFromWorld, subject.center);
    const placed = (change: DOMMatrix): Vector =>
      plus(center, transformDirection(change, plus(subject.position, center, -1)));
    if (this.mode === "turn") {
      const angle = this.#angle(handle, from, to);
      const axis = normalized(transformDirection(parentFromWorld, this.#axisOf(handle)));
      const turn = { ...scaled(axis, Math.sin(angle / 2)), w: Math.cos(angle / 2) };
      const rotation = combined(subject.rotation, turn);
      return { ...subject, rotation, position: placed(matrixOf(turn)) };
    }
    const all = 2 ** ((to.x - from.x + from.y - to.y) / this.length);
    const one = Math.max(this.#along(handle, to) / this.#along(handle, from), 0.01);
    const factors: Vector =
      handle === "all" ? { x: all, y: all, z: all } : { x: 1, y: 1, z: 1, [handle]: one };
    const { x, y, z } = factors;
    const turned = matrixOf(subject.rotation);
    return {
      ...subject,
      scale: { x: subject.scale.x * x, y: subject.scale.y * y, z: subject.scale.z * z },
      position: placed(turned.scale(x, y, z).multiply(turned.inverse())),
    };
  }

  #axisOf(handle: Handle): Vector {
    const axis = { ...ORIGIN, [handle]: 1 };
    const { worldFromParent, rotation } = this.subject;
    return this.mode === "scale"
      ? normalized(transformDirection(worldFromParent.multiply(matrixOf(rotation)), axis))
      : axis;
  }

  /** In metres from the centre, of the point of the axis that is nearest to a pixel. */
  #along(handle: Handle, pixel: Point): number {
    const { origin, direction } = rayThrough(this.info, pixel);
    const axis = this.#axisOf(handle);
    const across = plus(axis, direction, -dot(axis, direction));
    return dot(plus(origin, this.subject.center, -1), across) / Math.max(dot(across, across), 1e-4);
  }

  /** In radians, in the parent's space. */
  #angle(handle: Handle, from: Point, to: Point): number {
    const middle = this.#middle;
    const bearing = ({ x, y }: Point): number => Math.atan2(middle.y - y, x - middle.x);
    const away = dot(this.#axisOf(handle), rayThrough(this.info, middle).direction) > 0;
    const column = (axis: Handle): Vector =>
      transformDirection(this.subject.worldFromParent, { ...ORIGIN, [axis]: 1 });
    const mirrored = dot(cross(column("x"), column("y")), column("z")) < 0;
    return (bearing(to) - bearing(from)) * (away === mirrored ? 1 : -1);
  }
}
