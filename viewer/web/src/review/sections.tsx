// Section planes and the section box.
import type { JSX } from "preact";
import { type v1, type Vector, vectors } from "scenecast";
import { IconButton } from "../components/icon.js";
import { attempt } from "../components/notices.js";
import { Slider, SwitchField, VectorField } from "../panels/fields.js";
import { useAnswer } from "../panels/use-answer.js";
import type { SceneState } from "../scene/scene-state.js";
import type { Plane } from "./choices.js";

const { dot, listOf, middleOf, normalized, ORIGIN, plus } = vectors;
const MOST_PLANES = 6;
// So that a new box does not cut along the faces of what it holds.
const BOX_MARGIN = 1.02;

function vectorOf([x = 0, y = 0, z = 0]: number[] = []): Vector {
  return { x, y, z };
}

interface PlaneProps {
  label: string;
  plane: Plane;
  bounds: v1.WorldBounds | undefined;
  /** With none it is removed. */
  onChange: (...planes: Plane[]) => void;
}

function PlaneRow({ label, plane, bounds, onChange }: PlaneProps): JSX.Element {
  const { min = ORIGIN, max = ORIGIN } = bounds ?? {};
  const normal = normalized(vectorOf(plane.normal));
  const point = vectorOf(plane.point);
  const size = plus(max, min, -1);
  const reach = dot(size, vectorOf(listOf(normal).map(Math.abs))) / 2;
  const offset = dot(plus(point, middleOf(min, max), -1), normal);
  return (
    <div class="plane">
      <Slider
        label={label}
        min={-reach}
        max={reach}
        value={offset}
        onChange={(to) => onChange({ ...plane, point: listOf(plus(point, normal, to - offset)) })}
      />
      <IconButton
        icon="flip"
        label={`Flip ${label}`}
        onClick={() => onChange({ ...plane, normal: plane.normal.map((one) => -one) })}
      />
      <IconButton icon="close" label={`Remove ${label}`} onClick={() => onChange()} />
    </div>
  );
}

export function Sections({ state }: { state: SceneState }): JSX.Element {
  const { choices, remote } = state;
  const { sections = [], sectionBox } = choices.chosen.value;
  const { answer: bounds } = useAnswer(() => remote.bounds(), [sections.length]);
  const aroundSelection = async (): Promise<{ center: number[]; size: number[] }> => {
    const { min = ORIGIN, max = ORIGIN } = await remote.bounds(state.selected.value);
    const size = listOf(plus(max, min, -1)).map((side) => Math.max(side * BOX_MARGIN, 1e-3));
    return { center: listOf(middleOf(min, max)), size };
  };
  const addPlane = async (axis: string): Promise<void> => {
    const plane = {
      point: (await aroundSelection()).center,
      normal: listOf({ ...ORIGIN, [axis]: 1 }),
    };
    choices.set({ sections: [...sections, plane] });
  };
  return (
    <fieldset>
      <legend>Sections</legend>
      <div class="actions-row">
        {["x", "y", "z"].map((axis) => (
          <button
            key={axis}
            disabled={sections.length === MOST_PLANES}
            onClick={() => attempt(addPlane(axis))}
          >
            Cut {axis.toUpperCase()}
          </button>
        ))}
      </div>
      {sections.map((plane, index) => (
        <PlaneRow
          key={index}
          label={`Plane ${index + 1}`}
          plane={plane}
          bounds={bounds}
          onChange={(...planes) =>
            choices.set({ sections: sections.toSpliced(index, 1, ...planes) })
          }
        />
      ))}
      <SwitchField
        label="Section box"
        value={sectionBox !== undefined}
        onChange={async (on) =>
          choices.set({ sectionBox: on ? await aroundSelection() : undefined })
        }
      />
      {sectionBox && (
        <>
          <VectorField
            label="Centre"
            value={sectionBox.center ?? [0, 0, 0]}
            onChange={(center) => choices.set({ sectionBox: { ...sectionBox, center } })}
          />
          <VectorField
            label="Size"
            value={sectionBox.size}
            onChange={(size) => choices.set({ sectionBox: { ...sectionBox, size } })}
          />
        </>
      )}
    </fieldset>
  );
}
