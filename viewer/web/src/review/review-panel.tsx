// The ways to look into a model, none of which changes the scene.
import type { JSX } from "preact";
import { splitName } from "scenecast";
import { Slider, SwitchField } from "../panels/fields.js";
import { ModelMaterials } from "../panels/model-materials.js";
import { useNodesWith } from "../panels/use-watch.js";
import type { SceneState } from "../scene/scene-state.js";
import { Overrides } from "./overrides.js";
import { Sections } from "./sections.js";

const SHADINGS = { shaded: "Shaded", wireframe: "Wireframe", xray: "X-ray" };

export function ReviewPanel({ state }: { state: SceneState }): JSX.Element {
  const { choices } = state;
  const { style = {} } = choices.chosen.value;
  const selected = state.selected.value;
  const models = useNodesWith(state, "model").map(([id]) => id);
  const { node } = splitName(selected);
  const model = models.includes(node) ? node : (models[0] ?? "");
  const { explode = 0, materials } = choices.of(model);
  return (
    <section class="padded">
      <Overrides state={state} model={model} />
      <Sections state={state} />
      <fieldset>
        <legend>Style</legend>
        <label class="field">
          <span>Shading</span>
          <select
            value={style.shading ?? "shaded"}
            onChange={(event) =>
              choices.set({ style: { ...style, shading: event.currentTarget.value } })
            }
          >
            {Object.entries(SHADINGS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </label>
        <SwitchField
          label="Edges"
          value={style.edges ?? false}
          onChange={(edges) => choices.set({ style: { ...style, edges } })}
        />
        <SwitchField
          label="Outlines"
          value={style.outlines ?? false}
          onChange={(outlines) => choices.set({ style: { ...style, outlines } })}
        />
        {model && (
          <Slider
            label="Explode"
            min={0}
            max={2}
            value={explode}
            onChange={(explode) => choices.override(model, { explode })}
          />
        )}
      </fieldset>
      {model && (
        <ModelMaterials
          state={state}
          name={model === node ? selected : model}
          onChange={(name, baseColor) =>
            choices.override(model, { materials: { ...materials, [name]: { baseColor } } })
          }
        />
      )}
    </section>
  );
}
