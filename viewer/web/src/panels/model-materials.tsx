// The colours of a model's own materials.
import type { JSX } from "preact";
import { splitName, type v1 } from "scenecast";
import type { SceneState } from "../scene/scene-state.js";
import { ColorField } from "./fields.js";
import { useAnswer } from "./use-answer.js";

interface Props {
  state: SceneState;
  /** Of a node, or of a part for its materials alone. */
  name: string;
  patches?: Record<string, v1.Material>;
  onChange: (material: string, color: number[]) => Promise<void> | void;
}

export function ModelMaterials({ state, name, patches, onChange }: Props): JSX.Element | null {
  const { node, part } = splitName(name);
  const { answer } = useAnswer(
    () => state.remote.describeModel(node, { where: { names: part ? [part] : [] }, maxParts: 1 }),
    [name],
  );
  const names = answer?.materials.filter(
    (one) => !part || answer.parts[0]?.materials.includes(one),
  );
  if (!names?.length) return null;
  return (
    <fieldset class="materials">
      <legend>Materials of {part || node}</legend>
      {names.map((material) => (
        <ColorField
          key={material}
          label={material}
          value={patches?.[material]?.baseColor ?? answer?.materialColors[material]}
          onChange={(color) => onChange(material, color)}
        />
      ))}
    </fieldset>
  );
}
