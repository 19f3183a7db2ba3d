// Gamepads, which a page must poll, as inputs.

// In the order of the standard mapping, with the names that SDL gives them.
const BUTTONS =
  "a b x y leftshoulder rightshoulder lefttrigger righttrigger back start leftstick rightstick dpup dpdown dpleft dpright guide".split(
    " ",
  );
const AXES = ["leftx", "lefty", "rightx", "righty"];
// A stick at rest is seldom at 0.
const DEAD_ZONE = 0.15;

export interface GamepadListener {
  control(pad: number, control: string, value: number): void;
  /** Whether gamepads are for this view now. */
  active(): boolean;
}

function tiltOf(axis: number): number {
  const tilt = Math.min(Math.max((Math.abs(axis) - DEAD_ZONE) / (1 - DEAD_ZONE), 0), 1);
  return axis < 0 && tilt > 0 ? -tilt : tilt;
}

export function listenToGamepads(listener: GamepadListener, signal: AbortSignal): void {
  // Some browsers have gamepads only with HTTPS, and a frame may be denied them.
  const connected = (): Gamepad[] => {
    try {
      return navigator.getGamepads().filter((pad) => pad !== null);
    } catch {
      return [];
    }
  };
  const sent = new Map<number, number[]>();
  let polling = false;
  const poll = (): void => {
    const pads = signal.aborted ? [] : connected();
    const levels = new Map(
      (listener.active() ? pads : []).map((pad) => [
        pad.index,
        [
          ...AXES.map((_, index) => tiltOf(pad.axes[index] ?? 0)),
          ...BUTTONS.map((_, index) => pad.buttons[index]?.value ?? 0),
        ],
      ]),
    );
    // One that has gone lets go of all.
    for (const pad of new Set([...sent.keys(), ...levels.keys()])) {
      for (const [index, name] of [...AXES, ...BUTTONS].entries()) {
        const level = levels.get(pad)?.[index] ?? 0;
        if (level !== (sent.get(pad)?.[index] ?? 0)) listener.control(pad, name, level);
      }
      sent.set(pad, levels.get(pad) ?? []);
    }
    polling = pads.length > 0;
    if (polling) requestAnimationFrame(poll);
  };
  window.addEventListener(
    "gamepadconnected",
    () => {
      if (!polling) poll();
    },
    { signal },
  );
  poll();
}
