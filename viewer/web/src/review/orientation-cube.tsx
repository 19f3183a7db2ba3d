// A cube that turns with the camera. Each face is a button for that standard view.
import type { JSX } from "preact";
import { v1 } from "scenecast";
import type { SceneState } from "../scene/scene-state.js";

export const SIDES = ["Front", "Back", "Left", "Right", "Top", "Bottom"];

export function OrientationCube({ state }: { state: SceneState }): JSX.Element {
  const [a, b, c, , d, e, f, , g, h, i] = state.frame.value?.worldFromCamera ?? [];
  const cameraFromWorld = new DOMMatrix(
    [a, d, g, 0, b, e, h, 0, c, f, i, 0, 0, 0, 0, 1].map((one) => one ?? 0),
  );
  const zUp = state.frame.value?.up === v1.UpAxis.Z;
  // A page's Y points down.
  const transform = new DOMMatrix()
    .scale(1, -1)
    .multiply(cameraFromWorld)
    .rotate(zUp ? 90 : 0, 0, 0)
    .scale(1, -1)
    .toString();
  return (
    <div class="cube" role="group" aria-label="Standard views" style={{ transform }}>
      {SIDES.map((side) => (
        <button key={side} class={side} tabIndex={-1} onClick={() => state.lookFrom(side)}>
          {side}
        </button>
      ))}
    </div>
  );
}
