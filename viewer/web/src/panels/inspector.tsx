// The selected node's fields.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Edit, type Shorthand, type v1 } from "scenecast";
import { IconButton } from "../components/icon.js";
import type { SceneState } from "../scene/scene-state.js";
import { anglesOf, rotationOf } from "../scene/transforms.js";
import { ColorField, NumberField, SwitchField, VectorField } from "./fields.js";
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

export function Inspector({ state, id }: { state: SceneState; id: string }): JSX.Element {
  const [scene, setScene] = useState<v1.Scene>();
  useWatch(state, id, async ({ changes }) => {
    if (changes.length === 0) return;
    const read = (await state.remote.read({ ids: [id] })).scene;
    if (!Object.hasOwn(read.nodes, id) && state.selected.value === id) state.selected.value = "";
    setScene(read);
  });
  const node = scene && Object.hasOwn(scene.nodes, id) ? scene.nodes[id] : undefined;
  const materialId = node?.mesh?.material ?? node?.model?.material ?? "";
  const material = scene?.materials[materialId];
  const write = (patch: Shorthand<v1.Node>): Promise<void> =>
    state.commit(new Edit().updateNode(id, patch));
  return (
    <section class="inspector" aria-label="Inspector">
      <header>
        <h2>{id}</h2>
        {state.edits && (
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
      {node && (
        <fieldset disabled={!state.edits}>
          <VectorField
            label="Position"
            value={listOf(node.position, 0)}
            onChange={(position) => write({ position })}
          />
          <VectorField
            label="Rotation"
            value={anglesOf(node.rotation)}
            onChange={(angles) => write({ rotation: rotationOf(angles) })}
          />
          <VectorField
            label="Scale"
            value={listOf(node.scale, 1)}
            onChange={(scale) => write({ scale })}
          />
          <SwitchField
            label="Visible"
            value={node.visible ?? true}
            onChange={(visible) => write({ visible })}
          />
          <ColorField label="Tint" value={node.tint} onChange={(tint) => write({ tint })} />
          <NumberField
            share
            label="Opacity"
            value={node.opacity ?? 1}
            onChange={(opacity) => write({ opacity })}
          />
        </fieldset>
      )}
      {node?.light && (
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
      {node && <NodeText state={state} id={id} node={node} />}
    </section>
  );
}
