import type { JSX } from "preact";
import { Dialog } from "../components/dialog.js";
import { commandsOf } from "./commands.js";
import type { SceneState } from "./scene-state.js";

// What it does, and how with a mouse, a finger, the keys and a gamepad.
const MOVES = [
  ["Orbit", "Drag", "Drag", "Arrows", "Right stick"],
  ["Pan", "Right drag", "Two fingers", "Shift+arrows", ""],
  ["Zoom", "Wheel", "Pinch", "+ and −", "Triggers"],
  ["Fly", "", "The stick", "W A S D E C", "Left stick"],
  ["Select", "Click", "Tap", "Enter", ""],
] as const;

export function HelpDialog({
  state,
  onClose,
}: {
  state: SceneState;
  onClose: () => void;
}): JSX.Element {
  return (
    <Dialog title="Getting around" onClose={onClose}>
      <table class="help">
        <thead>
          <tr>
            <td />
            {["Mouse", "Touch", "Keys", "Gamepad"].map((device) => (
              <th key={device} scope="col">
                {device}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {MOVES.map(([move, ...ways]) => (
            <tr key={move}>
              <th scope="row">{move}</th>
              {ways.map((way, index) => (
                <td key={index}>{way}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <dl class="shortcuts">
        {commandsOf(state).map(
          ({ label, keys }) =>
            keys && (
              <div key={label}>
                <dt>{label}</dt>
                <dd>
                  <kbd>{keys[0]?.replace("Shift+?", "?")}</kbd>
                </dd>
              </div>
            ),
        )}
      </dl>
      <p class="hint">
        In a game, click the picture to play. Escape frees the mouse, and Tab leaves the picture.
      </p>
    </Dialog>
  );
}
