// An element's mouse, pen and touch events, as inputs.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { DragMode, type PointerInputSchema, PointerPhase } from "../../gen/index.js";
import type { Point } from "../view/projection.js";

export interface PointerListener {
  pointer(input: MessageInitShape<typeof PointerInputSchema>): void;
  /** The frame's pixel at a place in the window. */
  pixelAt(client: Point): Point;
  /** Whether the viewer's seat wants the mouse hidden, and its relative motion. */
  capturesMouse(): boolean;
}

// By the browser's number of a button: the protocol's number, and its bit in `buttons`.
const BUTTONS = [
  [0, 1],
  [2, 4],
  [1, 2],
  [3, 8],
  [4, 16],
] as const;
// How far one notch of a wheel scrolls: in pixels, lines and pages.
const NOTCH = [100, 3, 1] as const;
// A pinch on a touchpad comes as a wheel with Ctrl, in small steps.
const TOUCHPAD_PINCH = 8;

export function listenToPointers(
  element: HTMLElement,
  listener: PointerListener,
  signal: AbortSignal,
): void {
  const places = new Map<number, Point>();
  let lockFails = false;
  const locked = (): boolean => (element.getRootNode() as Document).pointerLockElement === element;
  const placeOf = (event: MouseEvent): Point => {
    const box = element.getBoundingClientRect();
    return listener.pixelAt(
      locked()
        ? { x: box.x + box.width / 2, y: box.y + box.height / 2 }
        : { x: event.clientX, y: event.clientY },
    );
  };

  const take = (event: PointerEvent): void => {
    const mouse = event.pointerType === "mouse";
    const [button, bit] = BUTTONS[event.button] ?? [0, 0];
    // A second button of the mouse comes as a move.
    let phase =
      bit === 0 ? PointerPhase.MOVE : event.buttons & bit ? PointerPhase.DOWN : PointerPhase.UP;
    if (event.type === "pointercancel") phase = PointerPhase.CANCEL;
    if (event.type === "pointerdown") element.focus({ preventScroll: true });
    if (mouse && listener.capturesMouse() && !locked() && !lockFails && phase !== PointerPhase.UP) {
      // Not every browser returns a promise.
      if (phase === PointerPhase.DOWN)
        Promise.resolve(element.requestPointerLock()).catch(() => undefined);
      return;
    }
    if (event.type === "pointerdown" && !locked()) element.setPointerCapture(event.pointerId);
    // Safari gives a finger no movement.
    const before = places.get(event.pointerId) ?? { x: event.clientX, y: event.clientY };
    const motion = mouse
      ? { x: event.movementX, y: event.movementY }
      : { x: event.clientX - before.x, y: event.clientY - before.y };
    if (event.buttons === 0) places.delete(event.pointerId);
    else places.set(event.pointerId, { x: event.clientX, y: event.clientY });
    const drag = event.shiftKey ? DragMode.NONE : event.ctrlKey ? DragMode.CAMERA : undefined;
    listener.pointer({
      phase,
      id: mouse ? 0 : event.pointerId >>> 0 || 2 ** 31,
      button,
      pixel: placeOf(event),
      motion: phase === PointerPhase.MOVE ? motion : undefined,
      seconds: event.timeStamp / 1000,
      drag: phase === PointerPhase.DOWN ? drag : undefined,
    });
  };
  for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"] as const)
    element.addEventListener(type, take, { signal });

  element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const notch =
        (NOTCH[event.deltaMode] ?? 1) /
        (event.ctrlKey && Math.abs(event.deltaY) < 50 ? TOUCHPAD_PINCH : 1);
      listener.pointer({
        phase: PointerPhase.MOVE,
        pixel: placeOf(event),
        wheel: { x: event.deltaX / notch, y: -event.deltaY / notch },
      });
    },
    { signal, passive: false },
  );
  element.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
  // Where the mouse cannot be captured it still steers, until the next click tries again.
  document.addEventListener("pointerlockerror", () => (lockFails = true), { signal });
  element.addEventListener("pointerleave", () => (lockFails = false), { signal });
}
