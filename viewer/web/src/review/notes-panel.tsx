// The scene's notes and saved viewpoints.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Edit, nameOf } from "scenecast";
import { IconButton } from "../components/icon.js";
import { attempt } from "../components/notices.js";
import { useNodesWith } from "../panels/use-watch.js";
import type { SceneState } from "../scene/scene-state.js";
import { ownName } from "../session.js";
import { addPlace, goTo, linkTo, type PlaceKind } from "./places.js";

function TextForm({
  label,
  verb,
  onSubmit,
}: {
  label: string;
  verb: string;
  onSubmit: (text: string) => Promise<void>;
}): JSX.Element {
  const [text, setText] = useState("");
  const submit = (event: Event): void => {
    event.preventDefault();
    attempt(onSubmit(text.trim()).then(() => setText("")));
  };
  return (
    <form class="row" onSubmit={submit}>
      <input
        aria-label={label}
        placeholder={label}
        required
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button class="primary">{verb}</button>
    </form>
  );
}

interface ItemProps {
  state: SceneState;
  kind: PlaceKind;
  id: string;
  title: string;
  detail?: string;
}

function Item({ state, kind, id, title, detail }: ItemProps): JSX.Element {
  const go = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    history.replaceState(null, "", linkTo(state, kind, id));
    attempt(goTo(state, kind, id));
  };
  return (
    <li aria-current={state.note.value === id}>
      <div>
        <a href={linkTo(state, kind, id)} onClick={go}>
          {title}
        </a>
        <small>{detail}</small>
      </div>
      {state.edits && (
        <IconButton
          icon="trash"
          label={`Delete ${title}`}
          onClick={() => attempt(state.commit(new Edit().deleteNode(id)))}
        />
      )}
    </li>
  );
}

export function NotesPanel({ state }: { state: SceneState }): JSX.Element {
  const notes = useNodesWith(state, "note");
  const viewpoints = useNodesWith(state, "viewpoint");
  const pin = state.pin.value;
  const addNote = async (text: string): Promise<void> => {
    await addPlace(state, {
      note: { text, target: nameOf(pin), point: pin?.localPoint, author: ownName.get() },
    });
    state.chooseTool("select");
  };
  const saveViewpoint = async (title: string): Promise<void> =>
    addPlace(state, {
      viewpoint: { ...state.choices.chosen.value, title, pose: await state.view.pose() },
    });
  return (
    <section class="padded places">
      <h2>Notes</h2>
      {pin && <TextForm label={`Note on ${nameOf(pin)}`} verb="Pin" onSubmit={addNote} />}
      {!pin && state.edits && (
        <button onClick={() => state.chooseTool("note")}>
          {state.tool.value === "note" ? "Click where the note goes" : "Add a note"}
        </button>
      )}
      <ul class="items" aria-label="Notes">
        {notes.map(([id, { note }]) => (
          <Item
            key={id}
            state={state}
            kind="note"
            id={id}
            title={note?.text ?? id}
            detail={[note?.author, note?.target, note?.orphaned && "its part is gone"]
              .filter(Boolean)
              .join(" · ")}
          />
        ))}
      </ul>
      <h2>Viewpoints</h2>
      {state.edits && <TextForm label="Name this viewpoint" verb="Save" onSubmit={saveViewpoint} />}
      <ul class="items" aria-label="Viewpoints">
        {viewpoints.map(([id, { viewpoint }]) => (
          <Item key={id} state={state} kind="viewpoint" id={id} title={viewpoint?.title || id} />
        ))}
      </ul>
      <p class="hint">Each is a link, which you can copy and send.</p>
    </section>
  );
}
