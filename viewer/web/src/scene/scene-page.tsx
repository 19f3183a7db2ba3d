import type { JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { v1 } from "scenecast";
import { DropZone } from "../components/file-inputs.js";
import { showWarnings } from "../importing.js";
import { SidePanel } from "../panels/side-panel.js";
import type { Session } from "../session.js";
import { runShortcut } from "./commands.js";
import { Actions, Title } from "./header.js";
import { HelpDialog } from "./help-dialog.js";
import { SceneState } from "./scene-state.js";
import { ShareDialog } from "./share-dialog.js";
import { Stage } from "./stage.js";
import { Toolbar } from "./toolbar.js";

export function ScenePage({ session, name }: { session: Session; name: string }): JSX.Element {
  const state = useMemo(() => new SceneState(session, name), [session, name]);
  useEffect(() => {
    document.title = `${name} – Scenecast`;
    // From the page that made the scene.
    showWarnings((history.state as { warnings?: string[] } | null)?.warnings ?? []);
    history.replaceState(null, "");
    addEventListener("keydown", (event) => runShortcut(state, event));
  }, [state, name]);
  const closeDialog = (): void => {
    state.dialog.value = undefined;
  };
  return (
    <div class="scene-page">
      <Title state={state} />
      <Toolbar state={state} class="tools" label="Tools" groups={["camera", "edit", "page"]} />
      <Actions state={state} />
      <Stage state={state} />
      {state.panel.value && !state.timeline.inThePast && <SidePanel state={state} />}
      {state.dialog.value === "help" && <HelpDialog state={state} onClose={closeDialog} />}
      {state.dialog.value === "share" && <ShareDialog state={state} onClose={closeDialog} />}
      {state.edits && session.may(v1.Role.EDITOR) && (
        <DropZone text={`Drop to add it to ${name}`} take={state.addFiles} />
      )}
    </div>
  );
}
