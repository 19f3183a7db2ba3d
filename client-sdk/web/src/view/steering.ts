// Turns pointers, keys and gamepads into inputs for the camera, and tells a click from a drag.
import { create } from "@bufbuild/protobuf";
import {
  type CameraInput,
  CameraInputSchema,
  type Input,
  type PointerInput,
  PointerPhase,
  type Touch,
} from "../../gen/index.js";
import type { Point } from "./projection.js";

/** Takes a drag away from the camera. Pixels are those of the frame. */
export interface PointerClaim {
  move(pixel: Point): void;
  end(): void;
}

export interface SteeringListener {
  /** The main button or a finger has gone down on something that the server did not take. */
  pressed(touch: Touch, pixel: Point): PointerClaim | undefined;
  clicked(touch: Touch): void;
}

interface Drag {
  pointer: number;
  button: number;
  pans: boolean;
  start: Point;
  pixel: Point;
  /** These two are in heights of the picture. */
  travelled: number;
  unspent: Point;
  down: boolean;
  /** What it went down on, once the server has said. */
  touch?: Touch;
  claim?: PointerClaim | undefined;
}

// In heights of the picture. A finger wobbles more than a mouse.
const WIDEST_CLICK = 0.008;
const WIDEST_TAP = 0.015;
// For each second that a stick, a trigger or a key is held.
const TURN_RATE = 0.6;
const ZOOM_RATE = 8;
const ZOOM_STEP = 0.88;

function clamp(value: number, least = -100, most = 100): number {
  return Math.min(Math.max(value, least), most);
}

function isClick(drag: Drag): boolean {
  return drag.travelled <= (drag.pointer === 0 ? WIDEST_CLICK : WIDEST_TAP);
}

/** It may move the camera, as far as is known. */
function isFree({ touch, claim }: Drag): boolean {
  return !touch?.button && !touch?.held && !claim;
}

export class Steering {
  /** The keys W A S D E C move the camera only then. */
  flying = false;
  #drags: Drag[] = [];
  readonly #held = new Map<string, number>();
  #turn = { x: 0, y: 0 };
  #turnAbout: CameraInput["turnAbout"];
  #pan = { x: 0, y: 0 };
  #zoom = 0;
  #cursor: Point | undefined;
  #move = { x: 0, y: 0, z: 0 };

  constructor(private readonly listener: SteeringListener) {}

  /** Something is held that goes on turning or zooming, so call `takeCameraInput` for each frame of the screen. */
  get busy(): boolean {
    const { x, y, zoom } = this.#rates();
    return x !== 0 || y !== 0 || zoom !== 0;
  }

  /** For an input that has gone to the server. `size` is the frame's. */
  take({ kind }: Input, size: Point): void {
    if (kind.case === "pointer") this.#takePointer(kind.value, size);
    if (kind.case === "key") this.#held.set(`key ${kind.value.name}`, kind.value.down ? 1 : 0);
    if (kind.case === "gamepad") this.#held.set(kind.value.control, kind.value.value);
  }

  /** Turns the camera as a drag of that many heights of the picture would. */
  turn(x: number, y: number): void {
    this.#turn = { x: this.#turn.x + x, y: this.#turn.y + y };
  }

  /** The server's answer to a pointer that went down. */
  answer(touch: Touch): void {
    const drag = this.#drags.find((one) => !one.touch && one.pointer === touch.pointer);
    if (!drag) return;
    drag.touch = touch;
    if (drag.button !== 0 || drag.pans || drag.travelled === Infinity || !isFree(drag)) return;
    drag.claim = this.listener.pressed(touch, drag.start);
    if (!isClick(drag)) drag.claim?.move(drag.pixel);
  }

  /** Forgets the pointers that are down, as the server has. */
  reset(): void {
    for (const drag of this.#drags.splice(0)) drag.claim?.end();
  }

  /** All since the last call, which was `seconds` ago. Undefined if the camera need not move. */
  takeCameraInput(seconds: number): CameraInput | undefined {
    this.#spendDrags();
    const rates = this.#rates();
    const panning = this.#shifted();
    const sum = panning ? this.#pan : this.#turn;
    sum.x += rates.x * seconds;
    sum.y += rates.y * seconds;
    const zoom = this.#zoom + rates.zoom * seconds;
    const keys = this.flying ? 1 : 0;
    const move = {
      x: keys * this.#axis("key d", "key a") + this.#level("leftx"),
      y: keys * this.#axis("key e", "key c"),
      z: keys * this.#axis("key s", "key w") + this.#level("lefty"),
    };
    const unlessZero = ({ x, y }: Point): Point | undefined =>
      x || y ? { x: clamp(x), y: clamp(y) } : undefined;
    const input = create(CameraInputSchema, {
      turn: unlessZero(this.#turn),
      turnAbout: this.#turnAbout,
      pan: unlessZero(this.#pan),
      zoom: zoom ? clamp(zoom) : undefined,
      cursor: zoom ? this.#cursor : undefined,
      move:
        move.x !== this.#move.x || move.y !== this.#move.y || move.z !== this.#move.z
          ? move
          : undefined,
    });
    this.#turn = { x: 0, y: 0 };
    this.#pan = { x: 0, y: 0 };
    this.#zoom = 0;
    this.#cursor = this.#turnAbout = undefined;
    this.#move = move;
    return (input.turn ?? input.pan ?? input.zoom ?? input.move) === undefined ? undefined : input;
  }

  #level(control: string): number {
    return this.#held.get(control) ?? 0;
  }

  #axis(plus: string, minus: string): number {
    return this.#level(plus) - this.#level(minus);
  }

  #shifted(): boolean {
    return this.#level("key left shift") + this.#level("key right shift") > 0;
  }

  #rates(): Point & { zoom: number } {
    return {
      x: TURN_RATE * (this.#level("rightx") + this.#axis("key right", "key left")),
      y: TURN_RATE * (this.#level("righty") + this.#axis("key down", "key up")),
      zoom:
        ZOOM_RATE *
        (this.#axis("righttrigger", "lefttrigger") +
          this.#axis("key =", "key -") +
          this.#axis("key keypad +", "key keypad -")),
    };
  }

  #takePointer(
    {
      id,
      button,
      phase,
      wheel,
      pixel = { x: 0, y: 0 },
    }: Omit<PointerInput, "pixel"> & { pixel?: Point },
    size: Point,
  ): void {
    if (wheel) this.#zoomAt(wheel.y, pixel, size);
    for (const drag of this.#drags.filter((one) => one.down && one.pointer === id)) {
      this.#moveDrag(drag, pixel, size);
      drag.down = phase === PointerPhase.MOVE || button !== drag.button;
      if (phase === PointerPhase.CANCEL) drag.travelled = Infinity;
    }
    if (phase !== PointerPhase.DOWN) return;
    const pans = button !== 0 || this.#shifted();
    this.#drags.push({
      pointer: id,
      button,
      pans,
      start: pixel,
      pixel,
      travelled: 0,
      unspent: { x: 0, y: 0 },
      down: true,
    });
  }

  #zoomAt(steps: number, pixel: Point, size: Point): void {
    this.#zoom += steps;
    this.#cursor = { x: clamp(pixel.x / size.x, 0, 1), y: clamp(pixel.y / size.y, 0, 1) };
  }

  #moveDrag(drag: Drag, pixel: Point, size: Point): void {
    const before = drag.pixel;
    const step = { x: (pixel.x - before.x) / size.y, y: (pixel.y - before.y) / size.y };
    const other = this.#drags.find(
      (one) =>
        one !== drag && one.down && one.pointer !== 0 && !one.touch?.button && !one.touch?.held,
    );
    const pinches = drag.pointer !== 0 && other && !drag.touch?.button && !drag.touch?.held;
    drag.pixel = pixel;
    drag.travelled += Math.hypot(step.x, step.y);
    if (!pinches) {
      drag.unspent = { x: drag.unspent.x + step.x, y: drag.unspent.y + step.y };
      if (!isClick(drag)) drag.claim?.move(pixel);
      return;
    }
    // Two fingers are the camera's, and neither is then a tap.
    for (const finger of [drag, other]) {
      finger.claim?.end();
      Object.assign(finger, { claim: undefined, travelled: Infinity, unspent: { x: 0, y: 0 } });
    }
    const gap = (one: Point): number =>
      Math.max(Math.hypot(one.x - other.pixel.x, one.y - other.pixel.y), 0.01 * size.y);
    this.#zoomAt(
      Math.log(gap(before) / gap(pixel)) / Math.log(ZOOM_STEP),
      { x: (pixel.x + other.pixel.x) / 2, y: (pixel.y + other.pixel.y) / 2 },
      size,
    );
    this.#pan = { x: this.#pan.x + step.x / 2, y: this.#pan.y + step.y / 2 };
  }

  #spendDrags(): void {
    const drags = this.#drags;
    this.#drags = drags.filter((drag) => drag.down || !drag.touch);
    for (const drag of drags) {
      if (!drag.touch) continue;
      if (isFree(drag) && !isClick(drag)) {
        const sum = drag.pans ? this.#pan : this.#turn;
        sum.x += drag.unspent.x;
        sum.y += drag.unspent.y;
        if (!drag.pans && !this.flying) this.#turnAbout = drag.touch.hit?.point;
        drag.unspent = { x: 0, y: 0 };
      }
      if (drag.down) continue;
      drag.claim?.end();
      if (drag.button === 0 && isClick(drag)) this.listener.clicked(drag.touch);
    }
  }
}
