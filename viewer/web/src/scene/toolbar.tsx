import type { JSX } from "preact";
import { IconButton } from "../components/icon.js";
import { type Command, commandsOf } from "./commands.js";
import type { SceneState } from "./scene-state.js";

interface Props {
  state: SceneState;
  class: string;
  label: string;
  groups: Command["group"][];
}

export function Toolbar({ state, class: kind, label, groups }: Props): JSX.Element {
  const commands = commandsOf(state);
  return (
    <nav class={kind} aria-label={label}>
      {groups.map((name) => (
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
