// Passes an element's input to the server, and moves the camera by what the scene does not take.
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { type CameraInput, InputSchema, PointerPhase, TouchSchema } from "../../gen/index.js";
import { listenToGamepads } from "../input/gamepads.js";
import { listenToGyro } from "../input/gyro.js";
import { listenToKeyboard } from "../input/keyboard.js";
import { listenToPointers } from "../input/pointers.js";
import type { Player } from "../view/player.js";
import type { Point } from "../view/projection.js";
import { Steering, type SteeringListener } from "../view/steering.js";

export type InputKind = NonNullable<MessageInitShape<typeof InputSchema>["kind"]>;

const CAMERA_KEYS = /^(up|down|left|right|=|-|keypad [+-]|return)$/;
const FLYING_KEYS = /^[wasdec]$/;
// What a seat's application is told for a degree of the gyro: a mouse's usual speed.
const PIXELS_A_DEGREE = 6;

export class Controls {
  readonly steering: Steering;
  #flushedAt = 0;
  #ticking = false;

  constructor(
    private readonly element: HTMLElement,
    private readonly player: Player,
    private readonly listener: SteeringListener & { steered(input: CameraInput): void },
    private readonly signal: AbortSignal,
  ) {
    this.steering = new Steering(listener);
  }

  listen(): void {
    const { element, signal } = this;
    listenToPointers(
      element,
      {
        pointer: (value) => this.send({ case: "pointer", value }),
        pixelAt: (client) => this.pixelAt(client),
        capturesMouse: () => this.player.frame?.info?.seat?.capturePointer === true,
      },
      signal,
    );
    listenToKeyboard(
      element,
      {
        key: (name, down) => {
          this.send({ case: "key", value: { name, down } });
          if (name === "return" && down && !this.#seated) this.#clickInTheMiddle();
        },
        uses: (name) =>
          this.#seated
            ? !/^(f\d+|escape)$/.test(name)
            : CAMERA_KEYS.test(name) || (this.steering.flying && FLYING_KEYS.test(name)),
      },
      signal,
    );
    listenToGamepads(
      {
        control: (pad, control, value) => {
          this.send({ case: "gamepad", value: { pad, control, value } });
        },
        // Of several views in a page, the one with the focus.
        active: () =>
          element.matches(":focus") || document.getElementsByTagName(element.tagName).length === 1,
      },
      signal,
    );
  }

  useGyro(signal: AbortSignal): Promise<void> {
    return listenToGyro((right, down) => {
      if (this.#seated) {
        const motion = { x: right * PIXELS_A_DEGREE, y: down * PIXELS_A_DEGREE };
        this.send({
          case: "pointer",
          value: { phase: PointerPhase.MOVE, pixel: this.#middle, motion },
        });
      } else {
        this.steering.turn(right / 180, down / 180);
        this.flush();
      }
    }, signal);
  }

  /** The frame's pixel at a place in the window. The frame fits inside the element, in its middle. */
  pixelAt(client: Point): Point {
    const box = this.element.getBoundingClientRect();
    const middle = this.#middle;
    const scale = Math.max((2 * middle.x) / box.width, (2 * middle.y) / box.height);
    return {
      x: middle.x + (client.x - box.x - box.width / 2) * scale,
      y: middle.y + (client.y - box.y - box.height / 2) * scale,
    };
  }

  send(kind: InputKind): void {
    const input = create(InputSchema, { kind });
    const sent = this.player.send(input);
    // A key that goes up while the view reconnects must not stay held.
    if (kind.case === "pointer" && (!sent || this.#seated)) return;
    this.steering.take(input, { x: 2 * this.#middle.x, y: 2 * this.#middle.y });
    this.flush();
  }

  /** Sends the camera what has come since the last call. */
  flush(): void {
    const now = performance.now();
    const input = this.steering.takeCameraInput(
      this.#ticking ? Math.min(now - this.#flushedAt, 100) / 1000 : 0,
    );
    this.#flushedAt = now;
    if (input && !this.#seated) {
      this.player.camera.steer(input);
      this.listener.steered(input);
    }
    if (this.#ticking || !this.steering.busy) return;
    this.#ticking = true;
    requestAnimationFrame(this.#tick);
  }

  readonly #tick = (): void => {
    this.flush();
    this.#ticking = this.steering.busy && !this.signal.aborted;
    if (this.#ticking) requestAnimationFrame(this.#tick);
  };

  /** An application has the camera. */
  get #seated(): boolean {
    return this.player.frame?.info?.seat !== undefined;
  }

  get #middle(): Point {
    const { width = 2, height = 2 } = this.player.frame?.info ?? {};
    return { x: width / 2, y: height / 2 };
  }

  #clickInTheMiddle(): void {
    this.player.pick(this.#middle).then(
      (hit) => this.listener.clicked(create(TouchSchema, { hit })),
      () => undefined,
    );
  }
}
