// The fields of the selected node or part.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Edit, type Shorthand, splitName, type v1 } from "scenecast";
import { IconButton } from "../components/icon.js";
import { length } from "../format.js";
import type { SceneState } from "../scene/scene-state.js";
import { anglesOf, rotationOf } from "./angles.js";
import { ColorField, NumberField, SwitchField, VectorField } from "./fields.js";
import { ModelMaterials } from "./model-materials.js";
import { NodeText } from "./node-text.js";
import { useWatch } from "./use-watch.js";

function listOf(vector: v1.Vec3 | undefined, absent: number): number[] {
  return vector ? [vector.x, vector.y, vector.z] : [absent, absent, absent];
}

function MaterialFields({
  state,
  id,
  material,
}: {
  state: SceneState;
  id: string;
  material: v1.Material;
}): JSX.Element {
  const write = (patch: Shorthand<v1.Material>): Promise<void> =>
    state.commit(new Edit().add({ updateMaterial: { id, material: patch } }));
  return (
    <fieldset disabled={!state.edits}>
      <legend>Material {id}</legend>
      <ColorField
        label="Colour"
        value={material.baseColor}
        onChange={(baseColor) => write({ baseColor })}
      />
      <NumberField
        share
        label="Metallic"
        value={material.metallic ?? 0}
        onChange={(metallic) => write({ metallic })}
      />
      <NumberField
        share
        label="Roughness"
        value={material.roughness ?? 1}
        onChange={(roughness) => write({ roughness })}
      />
    </fieldset>
  );
}

/** What a node and a part both have. */
type Common = Pick<v1.PartEdit, "position" | "rotation" | "scale" | "visible" | "tint" | "opacity">;

function CommonFields({
  value,
  write,
}: {
  value: Common;
  write: (patch: Shorthand<Common>) => Promise<void>;
}): JSX.Element {
  return (
    <>
      <VectorField
        label="Position"
        value={listOf(value.position, 0)}
        onChange={(position) => write({ position })}
      />
      <VectorField
        label="Rotation"
        value={anglesOf(value.rotation)}
        onChange={(angles) => write({ rotation: rotationOf(angles) })}
      />
      <VectorField
        label="Scale"
        value={listOf(value.scale, 1)}
        onChange={(scale) => write({ scale })}
      />
      <SwitchField
        label="Visible"
        value={value.visible ?? true}
        onChange={(visible) => write({ visible })}
      />
      <ColorField label="Tint" value={value.tint} onChange={(tint) => write({ tint })} />
      <NumberField
        share
        label="Opacity"
        value={value.opacity ?? 1}
        onChange={(opacity) => write({ opacity })}
      />
    </>
  );
}

function Properties({ part }: { part: v1.PartInfo }): JSX.Element {
  const { min, max, triangles, properties } = part;
  const rows = Object.entries(properties).sort();
  if (min && max)
    rows.push(["Size", [max.x - min.x, max.y - min.y, max.z - min.z].map(length).join(" × ")]);
  rows.push(["Triangles", triangles.toLocaleString()]);
  return (
    <dl class="properties" aria-label="Properties">
      {rows.map(([name, value], index) => (
        <div key={index}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function NodeFields({
  state,
  id,
  node,
  scene,
}: {
  state: SceneState;
  id: string;
  node: v1.Node;
  scene: v1.Scene;
}): JSX.Element {
  const materialId = node.mesh?.material ?? node.model?.material ?? "";
  const material = scene.materials[materialId];
  const write = (patch: Shorthand<v1.Node>): Promise<void> =>
    state.commit(new Edit().updateNode(id, patch));
  return (
    <>
      <fieldset disabled={!state.edits}>
        <CommonFields value={node} write={write} />
      </fieldset>
      {node.light && (
        <fieldset disabled={!state.edits}>
          <legend>Light</legend>
          <ColorField
            label="Light colour"
            value={node.light.color}
            onChange={(color) => write({ light: { color } })}
          />
          <NumberField
            label="Intensity"
            value={node.light.intensity ?? 1}
            onChange={(intensity) => write({ light: { intensity } })}
          />
        </fieldset>
      )}
      {material && <MaterialFields state={state} id={materialId} material={material} />}
    </>
  );
}

export function Inspector({ state, name }: { state: SceneState; name: string }): JSX.Element {
  const { node: id, part: partName } = splitName(name);
  const [{ scene, part }, setRead] = useState<{ scene?: v1.Scene; part?: v1.PartInfo }>({});
  useWatch(state, { ids: [id] }, async ({ changes }) => {
    if (changes.length === 0) return;
    const [read, model] = await Promise.all([
      state.remote.read({ ids: [id] }),
      // If it is gone, the selection is about to be cleared.
      partName
        ? state.remote.describeModel(id, { where: { names: [partName] } }).catch(() => undefined)
        : undefined,
    ]);
    setRead({ scene: read.scene, part: model?.parts[0] });
  });
  const [node] = Object.values(scene?.nodes ?? {});
  const { visible, tint, opacity } = node?.parts[partName] ?? {};
  return (
    <section class="inspector" aria-label="Inspector">
      <header>
        <h2>{name}</h2>
        {state.edits && !partName && (
          <IconButton
            icon="trash"
            label={`Delete ${id}`}
            shortcut="Delete"
            onClick={() => state.deleteSelected()}
          />
        )}
        <IconButton
          icon="close"
          label="Close the inspector"
          onClick={() => (state.selected.value = "")}
        />
      </header>
      {part && <Properties part={part} />}
      {part && (
        <fieldset disabled={!state.edits}>
          <CommonFields
            value={{ ...part, visible, tint, opacity }}
            write={(patch) => state.commit(new Edit().setPart(id, partName, patch))}
          />
        </fieldset>
      )}
      {scene && node && !partName && <NodeFields state={state} id={id} node={node} scene={scene} />}
      {node?.model && (
        <fieldset disabled={!state.edits}>
          <ModelMaterials
            state={state}
            name={name}
            patches={node.model.materials}
            onChange={(material, baseColor) =>
              state.commit(
                new Edit().updateNode(id, { model: { materials: { [material]: { baseColor } } } }),
              )
            }
          />
        </fieldset>
      )}
      {node && !partName && <NodeText state={state} id={id} node={node} />}
    </section>
  );
}
