// A scene's name and state, and who else is here.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { v1 } from "scenecast";
import { Icon, IconButton } from "../components/icon.js";
import { counted } from "../format.js";
import { Avatar } from "../panels/people.js";
import type { SceneState } from "./scene-state.js";

const STATES = {
  connecting: "Connecting",
  live: "Live",
  reconnecting: "Reconnecting",
  ended: "Disconnected",
};
const MOST_AVATARS = 3;

// The figures change with every frame, which nobody could read.
function Figures({ state }: { state: SceneState }): JSX.Element {
  const [text, setText] = useState("");
  useEffect(() => {
    const show = (): void => {
      const revision = state.revision.peek();
      const { latency } = state.view;
      const figures = [
        revision === undefined ? [] : `revision ${revision}`,
        latency === undefined ? [] : `${Math.round(latency)} ms`,
      ];
      setText(figures.flat().join(" · "));
    };
    const timer = setInterval(show, 250);
    return () => clearInterval(timer);
  }, [state]);
  return (
    <span
      class="figures"
      title="The revision on the screen, and the time from your last input to its picture"
    >
      {text}
    </span>
  );
}

export function Title({ state }: { state: SceneState }): JSX.Element {
  const connection = state.connection.value.state;
  return (
    <header class="title">
      {state.session.may(v1.Role.VIEWER) ? (
        <a class="icon-button" href="/" aria-label="All scenes" title="All scenes">
          <Icon name="back" />
        </a>
      ) : (
        <img src="/icon.svg" alt="Scenecast" width="26" height="26" />
      )}
      <div>
        <h1>{state.remote.name}</h1>
        <p class="status" data-state={connection}>
          <span role="status">
            {connection === "live" && state.timeline.inThePast ? "In the past" : STATES[connection]}
          </span>
          <Figures state={state} />
        </p>
      </div>
    </header>
  );
}

export function Actions({ state }: { state: SceneState }): JSX.Element {
  const { session, panel, dialog } = state;
  const others = state.others.value;
  return (
    <div class="actions">
      {others.length > 0 && (
        <button
          class="avatars plain"
          aria-label={`${counted(others.length, "other")} here`}
          onClick={() => state.togglePanel("people")}
        >
          {others.slice(0, MOST_AVATARS).map((member) => (
            <Avatar key={member.client} member={member} />
          ))}
          {others.length > MOST_AVATARS && (
            <span class="avatar">+{others.length - MOST_AVATARS}</span>
          )}
        </button>
      )}
      {session.may(v1.Role.EDITOR) && (
        <button class="primary share" aria-label="Share" onClick={() => (dialog.value = "share")}>
          <Icon name="link" />
          <span>Share</span>
        </button>
      )}
      <IconButton icon="help" label="Help" shortcut="?" onClick={() => (dialog.value = "help")} />
      {session.may(v1.Role.VIEWER) && (
        <IconButton
          icon="panel"
          label="Side panel"
          shortcut="N"
          pressed={panel.value !== undefined}
          onClick={() => (panel.value = panel.value ? undefined : "nodes")}
        />
      )}
    </div>
  );
}
