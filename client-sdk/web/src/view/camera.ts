// A view's camera controller. The view follows the scene's camera until the user first moves it.
import { create } from "@bufbuild/protobuf";
import * as v1 from "../../gen/index.js";
import { distance, middleOf, plus, matrixOf, ORIGIN, transformDirection } from "../vectors.js";
import { depthOf, type Point } from "./projection.js";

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

/** Of a short flight. */
export function flightSeconds(): number {
  return matchMedia("(prefers-reduced-motion)").matches ? 0 : 0.4;
}

/** A flight that ends at a pose. */
export function flightTo(pose: v1.ControllerPose, seconds: number): v1.FlyTo {
  const { position = ORIGIN, rotation = create(v1.QuatSchema, { w: 1 }), distance } = pose;
  const back = transformDirection(matrixOf(rotation), { ...ORIGIN, z: 1 });
  return create(v1.FlyToSchema, {
    target: plus(position, back, -distance),
    rotation,
    distance,
    seconds,
  });
}

export class Camera {
  controller: v1.Controller | undefined;
  #mode = v1.ControllerMode.ORBIT;
  #limits = create(v1.ControllerSchema);
  #takingOver: Promise<void> | undefined;
  /** What waits while the point to orbit is being found. */
  #waiting: v1.CameraInput[] | undefined;

  constructor(private readonly host: CameraHost) {}

  set flying(flying: boolean) {
    const mode = flying ? v1.ControllerMode.FLY : v1.ControllerMode.ORBIT;
    if (mode === this.#mode) return;
    this.#mode = mode;
    if (!this.controller) return;
    const start = this.host.info()?.controller;
    this.#start({ start }, start?.distance ?? 10);
  }

  /** It returns to the scene's camera, which is then its home. */
  limit(limits: v1.Controller): void {
    this.#limits = limits;
    this.reset();
  }

  /** For when the server has refused them. The next input starts the controller again. */
  dropLimits(): void {
    this.limit(create(v1.ControllerSchema));
  }

  steer(input: v1.CameraInput): void {
    if (this.controller) this.host.steer(input);
    else if (this.#waiting) this.#waiting.push(input);
    else this.#takingOver = this.#takeOver((this.#waiting = [input]));
  }

  /** Stops following the scene's camera, and stays where it is. */
  async hold(): Promise<void> {
    this.steer(create(v1.CameraInputSchema));
    await this.#takingOver;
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
    const target = middleOf(min, max);
    const radius = Math.max(distance(min, max) / 2, 1e-3);
    const present = info.controller?.distance ?? Math.max(depthOf(info, target), radius);
    if (!this.controller) this.#start({ distance: present }, present);
    const flyTo = { target, radius, seconds: flightSeconds() };
    this.host.steer(create(v1.CameraInputSchema, { flyTo }));
  }

  #start(from: Pick<v1.Controller, "start" | "distance">, scale: number): void {
    this.#waiting = undefined;
    const moveSpeed = Math.min(scale / 2, 1e9);
    this.controller = { mode: this.#mode, moveSpeed, ...from, ...this.#limits };
    this.host.reshoot();
  }

  async #takeOver(waiting: v1.CameraInput[]): Promise<void> {
    const info = this.host.info();
    const depth = info && (await this.#subjectDepth(info).catch(() => undefined));
    if (this.#waiting !== waiting) return;
    // A picture that was framed automatically turns about the middle of its content.
    this.#start({ distance: info?.lens && !info.lens.fit ? depth : undefined }, depth ?? 10);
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
