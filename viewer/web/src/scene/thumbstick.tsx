import type { JSX, TargetedPointerEvent } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ScenecastView } from "scenecast";

/** A gamepad's left stick on the screen, to fly with a finger. */
export function Thumbstick({ view }: { view: ScenecastView }): JSX.Element {
  const [tilt, setTilt] = useState({ x: 0, y: 0 });
  const send = (x: number, y: number): void => {
    view.sendInput({ case: "gamepad", value: { control: "leftx", value: x } });
    view.sendInput({ case: "gamepad", value: { control: "lefty", value: y } });
    setTilt({ x, y });
  };
  useEffect(() => () => send(0, 0), [view]);
  const follow = (event: TargetedPointerEvent<HTMLElement>): void => {
    if (event.buttons === 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const box = event.currentTarget.getBoundingClientRect();
    const x = (2 * (event.clientX - box.x)) / box.width - 1;
    const y = (2 * (event.clientY - box.y)) / box.height - 1;
    const length = Math.max(1, Math.hypot(x, y));
    send(x / length, y / length);
  };
  return (
    <div
      class="thumbstick"
      aria-hidden="true"
      onPointerDown={follow}
      onPointerMove={follow}
      onLostPointerCapture={() => send(0, 0)}
    >
      <div style={{ translate: `${tilt.x * 60}% ${tilt.y * 60}%` }} />
    </div>
  );
}
