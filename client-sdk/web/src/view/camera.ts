// A view's camera controller. The view follows the scene's camera until the user first moves it.
import { create } from "@bufbuild/protobuf";
import * as v1 from "../../gen/index.js";
import { depthOf, distanceToFit, type Point } from "./projection.js";

export interface CameraHost {
  /** Of the frame on the screen. */
  info(): v1.FrameInfo | undefined;
  pick(pixel: Point): Promise<v1.Hit>;
  /** The shot must be sent again, as `controller` has changed. */
  reshoot(): void;
  steer(input: v1.CameraInput): void;
}

// As shares of the picture, for when nothing is in its middle.
const AROUND_THE_MIDDLE = [0.3, 0.5, 0.7].flatMap((y) => [0.3, 0.5, 0.7].map((x) => ({ x, y })));

export class Camera {
  controller: v1.Controller | undefined;
  #mode = v1.ControllerMode.ORBIT;
  /** What waits while the point to orbit is being found. */
  #waiting: v1.CameraInput[] | undefined;

  constructor(private readonly host: CameraHost) {}

  set flying(flying: boolean) {
    const mode = flying ? v1.ControllerMode.FLY : v1.ControllerMode.ORBIT;
    if (mode === this.#mode) return;
    this.#mode = mode;
    if (!this.controller) return;
    const start = this.host.info()?.controller;
    this.controller = create(v1.ControllerSchema, {
      mode,
      start,
      moveSpeed: Math.min((start?.distance ?? 10) / 2, 1e9),
    });
    this.host.reshoot();
  }

  steer(input: v1.CameraInput): void {
    if (this.controller) this.host.steer(input);
    else if (this.#waiting) this.#waiting.push(input);
    else void this.#takeOver((this.#waiting = [input]));
  }

  /** Back to the scene's camera. */
  reset(): void {
    this.#waiting = undefined;
    if (!this.controller) return;
    this.controller = undefined;
    this.host.reshoot();
  }

  /** Flies to where all of the box shows. */
  fit({ min, max }: v1.WorldBounds): void {
    const info = this.host.info();
    if (!info || !min || !max) return;
    const target = { x: (min.x + max.x) / 2, y: (min.y + max.y) / 2, z: (min.z + max.z) / 2 };
    const radius = Math.max(Math.hypot(max.x - min.x, max.y - min.y, max.z - min.z) / 2, 1e-3);
    const present = info.controller?.distance ?? Math.max(depthOf(info, target), radius);
    if (!this.controller) this.#start(present, present);
    const seconds = matchMedia("(prefers-reduced-motion)").matches ? 0 : 0.4;
    this.host.steer(
      create(v1.CameraInputSchema, {
        flyTo: { target, distance: distanceToFit(info, radius, present), seconds },
      }),
    );
  }

  #start(distance: number | undefined, scale: number): void {
    this.#waiting = undefined;
    this.controller = create(v1.ControllerSchema, {
      mode: this.#mode,
      distance,
      moveSpeed: Math.min(scale / 2, 1e9),
    });
    this.host.reshoot();
  }

  async #takeOver(waiting: v1.CameraInput[]): Promise<void> {
    const info = this.host.info();
    const depth = info && (await this.#subjectDepth(info).catch(() => undefined));
    if (this.#waiting !== waiting) return;
    // A picture that was framed automatically turns about the middle of its content.
    this.#start(info?.lens && !info.lens.fit ? depth : undefined, depth ?? 10);
    for (const input of waiting) this.host.steer(input);
  }

  async #subjectDepth(info: v1.FrameInfo): Promise<number | undefined> {
    for (const places of [[{ x: 0.5, y: 0.5 }], AROUND_THE_MIDDLE]) {
      const hits = await Promise.all(
        places.map(({ x, y }) => this.host.pick({ x: x * info.width, y: y * info.height })),
      );
      const depths = hits
        .flatMap(({ point }) => (point ? [depthOf(info, point)] : []))
        .filter((depth) => depth > 1e-6);
      if (depths.length > 0) return depths.sort((a, b) => a - b)[depths.length >> 1];
    }
    return undefined;
  }
}
