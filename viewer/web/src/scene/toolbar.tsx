import type { JSX } from "preact";
import { IconButton } from "../components/icon.js";
import { commandsOf } from "./commands.js";
import type { SceneState } from "./scene-state.js";

export function Toolbar({ state }: { state: SceneState }): JSX.Element {
  const commands = commandsOf(state);
  return (
    <nav class="tools" aria-label="Tools">
      {["camera", "edit", "page"].map((name) => (
        <div key={name} class="group">
          {commands.map(
            ({ group, icon, label, keys, pressed, run }) =>
              group === name &&
              icon && (
                <IconButton
                  key={label}
                  icon={icon}
                  label={label}
                  shortcut={keys?.[0]}
                  pressed={pressed}
                  onClick={() => {
                    run();
                    // The keys that fly go to the view.
                    if (icon === "fly") state.view.focus();
                  }}
                />
              ),
          )}
        </div>
      ))}
    </nav>
  );
}
