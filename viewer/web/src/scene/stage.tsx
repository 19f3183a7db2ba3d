// The view, and what lies over it.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { v1 } from "scenecast";
import { chooseFiles } from "../components/file-inputs.js";
import { Icon, IconButton } from "../components/icon.js";
import { Timeline } from "../history/timeline.js";
import { displayName } from "../panels/people.js";
import { Markup } from "../review/markup.js";
import { OrientationCube } from "../review/orientation-cube.js";
import type { SceneState } from "./scene-state.js";
import { Thumbstick } from "./thumbstick.js";
import { Toolbar } from "./toolbar.js";

function Ended({ state }: { state: SceneState }): JSX.Element {
  const { linked } = state.session;
  return (
    <div class="stage-message" role="alert">
      <h2>This scene cannot be shown</h2>
      <p>{state.connection.value.message}</p>
      <div class="buttons">
        <button onClick={() => location.reload()}>Try again</button>
        {!linked && (
          <a class="button primary" href="/">
            All scenes
          </a>
        )}
      </div>
    </div>
  );
}

/** It invites a first model until the scene has been edited. */
function Invitation({ state }: { state: SceneState }): JSX.Element | null {
  const [empty, setEmpty] = useState(false);
  useEffect(() => state.revision.subscribe((revision) => setEmpty(revision === 0n)), [state]);
  const [copied, setCopied] = useState(true);
  // A copy of a scene starts at revision 0 too.
  useEffect(
    () =>
      void (
        empty &&
        state.remote.info().then(
          ({ nodes }) => setCopied(nodes > 0n),
          () => undefined,
        )
      ),
    [state, empty],
  );
  if (!empty || copied) return null;
  return (
    <div class="stage-message">
      <h2>This scene is empty</h2>
      <p>Drop a 3D model, its folder, or a scene file here.</p>
      <div class="buttons">
        <button class="primary" onClick={() => chooseFiles(state.addFiles)}>
          <Icon name="upload" />
          Choose files
        </button>
      </div>
    </div>
  );
}

function Selection({ state }: { state: SceneState }): JSX.Element {
  const id = state.selected.value;
  return (
    <div class="selection" aria-live="polite">
      {id && (
        <>
          <strong>{id}</strong>
          {state.dragsSelection && <span>Drag it to move it</span>}
          {state.reads && state.panel.value !== "nodes" && (
            <button class="plain" onClick={() => state.togglePanel("nodes")}>
              Inspect
            </button>
          )}
          <IconButton
            icon="close"
            label="Select nothing"
            shortcut="Escape"
            onClick={() => (state.selected.value = "")}
          />
        </>
      )}
    </div>
  );
}

function Following({ state }: { state: SceneState }): JSX.Element | null {
  const member = state.others.value.find(({ client }) => client === state.following.value);
  if (!member) return null;
  return (
    <div class="selection following" role="status">
      <strong>Following {displayName(member)}</strong>
      <IconButton
        icon="close"
        label="Stop following"
        onClick={() => state.presence?.follow(undefined)}
      />
    </div>
  );
}

export function Stage({ state }: { state: SceneState }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    holder.current?.append(state.view);
    // Its first frame has it take the keys, unless something else has them by then.
    state.view.addEventListener(
      "frame",
      () =>
        document.activeElement === document.body &&
        state.view.focus({ focusVisible: false } as FocusOptions),
      { once: true },
    );
  }, [state]);
  const connection = state.connection.value.state;
  return (
    <main class="stage">
      <div class="view-holder" ref={holder} />
      {connection === "live" && !state.seated.value && (
        <>
          <Markup state={state} />
          <Toolbar state={state} class="pointer-tools" label="Pointer tools" groups={["tool"]} />
          <OrientationCube state={state} />
          <Following state={state} />
        </>
      )}
      {connection === "ended" ? <Ended state={state} /> : <Selection state={state} />}
      {connection === "live" && state.edits && state.session.may(v1.Role.EDITOR) && (
        <Invitation state={state} />
      )}
      {connection !== "ended" && state.timeline.span.value && <Timeline state={state} />}
      {state.flying.value && !state.seated.value && <Thumbstick view={state.view} />}
    </main>
  );
}
