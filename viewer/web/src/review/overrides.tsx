// Hides, isolates, ghosts and colours the selection or a set of parts, for this viewer alone.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { sentenceOf, splitName } from "scenecast";
import { counted } from "../format.js";
import { SwitchField } from "../panels/fields.js";
import { useAnswer } from "../panels/use-answer.js";
import type { SceneState } from "../scene/scene-state.js";
import type { Override, Target } from "./choices.js";

const ACTIONS: [string, Override][] = [
  ["Hide", { visible: false }],
  ["Isolate", { isolate: true }],
  ["Ghost", { ghost: true }],
  ["Highlight", { highlight: "#ffe000" }],
];

function Actions({
  state,
  target,
}: {
  state: SceneState;
  target: Target | undefined;
}): JSX.Element {
  const apply = (change: Override): void => state.choices.override(target ?? "", change);
  // No node has an empty ID, so this reads only the materials.
  const { answer } = useAnswer(() => state.remote.read({ ids: [""] }), []);
  const materials = Object.keys(answer?.scene.materials ?? {}).sort();
  return (
    <fieldset disabled={!target}>
      <div class="actions-row">
        {ACTIONS.map(([label, change]) => (
          <button key={label} onClick={() => apply(change)}>
            {label}
          </button>
        ))}
      </div>
      <label class="field">
        <span>Tint</span>
        <input
          type="color"
          defaultValue="#ffffff"
          onInput={(event) => apply({ tint: event.currentTarget.value })}
        />
      </label>
      {materials.length > 0 && (
        <label class="field">
          <span>Material</span>
          <select onChange={(event) => apply({ material: event.currentTarget.value || undefined })}>
            <option value="">Its own</option>
            {materials.map((id) => (
              <option key={id} value={id}>
                {id}
              </option>
            ))}
          </select>
        </label>
      )}
    </fieldset>
  );
}

/** `model` is the node whose parts can be filtered, or empty. */
export function Overrides({ state, model }: { state: SceneState; model: string }): JSX.Element {
  const { choices, remote } = state;
  const selected = state.selected.value;
  const [filter, setFilter] = useState({ pattern: "", property: "", value: "" });
  const { pattern, property, value } = filter;
  const filtering = model !== "" && (pattern !== "" || property !== "");
  const where = { pattern, properties: property ? { [property]: value || "*" } : {} };
  const { answer, error } = useAnswer(
    async () => (model ? remote.describeModel(model, { where, maxParts: 1 }) : undefined),
    [model, filter],
  );
  const count = answer?.partCount ?? 0;
  const input = (name: keyof typeof filter, label: string, placeholder: string): JSX.Element => (
    <input
      aria-label={label}
      placeholder={placeholder}
      list={name === "property" ? "property-names" : undefined}
      value={filter[name]}
      onInput={(event) => setFilter({ ...filter, [name]: event.currentTarget.value })}
    />
  );
  const scope = filtering
    ? `${counted(count, "part")} of ${model}`
    : splitName(selected).part || selected;
  return (
    <fieldset>
      <legend>For you alone</legend>
      {model && input("pattern", "Parts by name", "Parts by name, such as pipe-*")}
      {model && (
        <div class="row">
          {input("property", "Property", "Property")}
          {input("value", "Value", "Value")}
        </div>
      )}
      <datalist id="property-names">
        {answer?.propertyNames.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <p class="hint" role="status">
        {error === undefined ? scope || "Select something in the picture." : sentenceOf(error)}
      </p>
      <Actions
        state={state}
        target={!filtering ? selected : count > 0 ? { node: model, where } : undefined}
      />
      <SwitchField
        label="Ghost the rest"
        value={choices.chosen.value.ghostOthers ?? false}
        onChange={(ghostOthers) => choices.set({ ghostOthers })}
      />
      <button onClick={() => choices.showAll()}>Show all</button>
    </fieldset>
  );
}
