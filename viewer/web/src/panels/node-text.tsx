// All of a node's fields, as a scene file has them.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Edit, parseJson, sentenceOf, type Shorthand, toShorthand, v1 } from "scenecast";
import type { SceneState } from "../scene/scene-state.js";

const LONGEST_TEXT = 32 << 10;

function textOf(fields: object): string {
  // A list of numbers stays on one line. Inside a string, a line's end is escaped.
  return JSON.stringify(fields, undefined, 2).replace(/\[\n[-\d\s.,e+]*\]/g, (list) =>
    list.replace(/\s+/g, "").replaceAll(",", ", "),
  );
}

/** It replaces only the fields that were edited, so it keeps what others have done to the rest. */
function editOf(id: string, before: Record<string, unknown>, text: string): Edit {
  const after = parseJson(text, "The text");
  if (typeof after !== "object" || after === null || Array.isArray(after))
    throw new Error("the text must be an object");
  const written = Object.entries(after).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]),
  );
  const kept = new Set(
    Object.keys(after).filter((name) => !written.some(([other]) => other === name)),
  );
  const clear = v1.NodeSchema.fields
    .filter(({ jsonName }) => jsonName in before && !kept.has(jsonName))
    .map(({ name }) => name);
  return new Edit().updateNode(id, Object.fromEntries(written) as Shorthand<v1.Node>, clear);
}

function Editor({
  state,
  id,
  node,
}: {
  state: SceneState;
  id: string;
  node: v1.Node;
}): JSX.Element {
  const fields = useMemo(() => toShorthand(v1.NodeSchema, node), [node]);
  const text = useMemo(() => textOf(fields), [fields]);
  const [draft, setDraft] = useState<{ text: string; before: Record<string, unknown> }>();
  const [problem, setProblem] = useState("");
  const apply = async (): Promise<void> => {
    if (draft) await state.commit(editOf(id, draft.before, draft.text));
    setDraft(undefined);
    setProblem("");
  };
  if (text.length > LONGEST_TEXT)
    return <p class="hint">This node is too large to show as text.</p>;
  return (
    <>
      <textarea
        aria-label="The node as JSON"
        spellcheck={false}
        readOnly={!state.edits}
        rows={10}
        value={draft?.text ?? text}
        onInput={(event) =>
          setDraft({ text: event.currentTarget.value, before: draft?.before ?? fields })
        }
      />
      <p class="problem" role="alert">
        {problem}
      </p>
      {draft && (
        <div class="buttons">
          <button
            onClick={() => {
              setDraft(undefined);
              setProblem("");
            }}
          >
            Discard
          </button>
          <button
            class="primary"
            onClick={() => void apply().catch((error: unknown) => setProblem(sentenceOf(error)))}
          >
            Apply
          </button>
        </div>
      )}
    </>
  );
}

export function NodeText(props: { state: SceneState; id: string; node: v1.Node }): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>All fields</summary>
      {open && <Editor {...props} />}
    </details>
  );
}
