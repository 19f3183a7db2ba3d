// What the page draws over the picture, in the frame's pixels: handles, measurements and others' pointers.
import type { JSX } from "preact";
import { toScreen, v1, type Vector, vectors } from "scenecast";
import { length } from "../format.js";
import { colorOf, displayName } from "../panels/people.js";
import type { SceneState } from "../scene/scene-state.js";
import { HandleLines } from "./handles.js";

interface Drawing {
  info: v1.FrameInfo;
  density: number;
}

interface MarkProps extends Drawing {
  at: Vector | undefined;
  radius: number;
  text?: string;
  color?: string;
}

function Mark({ info, density, at, radius, text, color }: MarkProps): JSX.Element | null {
  const pixel = at && toScreen(info, at);
  if (!pixel) return null;
  return (
    <g class="mark" transform={`translate(${pixel.x} ${pixel.y}) scale(${density})`}>
      <circle r={radius} style={{ fill: color }} />
      <text x={9} y={-9}>
        {text}
      </text>
    </g>
  );
}

function Measurements({ state, ...drawing }: { state: SceneState } & Drawing): JSX.Element {
  const points = state.measurement.points.value;
  const hovered = state.measurement.hovered.value;
  const snapped =
    hovered?.snap === v1.Snap.VERTEX ? "Vertex" : hovered?.snap === v1.Snap.EDGE ? "Edge" : "";
  const [one, corner, other] = points;
  const angle = one && corner && other && `${vectors.angleDegrees(one, corner, other).toFixed(1)}°`;
  const pixels = points.flatMap((point) => toScreen(drawing.info, point) ?? []);
  return (
    <g class="measurement">
      <polyline points={pixels.map(({ x, y }) => `${x},${y}`).join(" ")} />
      <Mark {...drawing} at={hovered?.point} radius={snapped ? 5 : 2} text={snapped} />
      {points.map((point, index) => {
        const next = points[index + 1];
        return (
          <g key={index}>
            <Mark {...drawing} at={point} radius={4} text={index === 1 ? angle : undefined} />
            {next && (
              <Mark
                {...drawing}
                at={vectors.middleOf(point, next)}
                radius={0}
                text={length(vectors.distance(point, next))}
              />
            )}
          </g>
        );
      })}
    </g>
  );
}

export function Markup({ state }: { state: SceneState }): JSX.Element | null {
  const info = state.frame.value;
  const tool = state.tool.value;
  if (!info) return null;
  const drawing = { info, density: info.width / state.view.clientWidth };
  return (
    <svg class="markup" viewBox={`0 0 ${info.width} ${info.height}`}>
      {state.members.value.map((member) => (
        <Mark
          key={member.client}
          {...drawing}
          at={member.awareness?.pointer}
          radius={6}
          text={displayName(member)}
          color={colorOf(member)}
        />
      ))}
      {tool === "measure" && <Measurements state={state} {...drawing} />}
      {tool === "note" && <Mark {...drawing} at={state.pin.value?.point} radius={6} />}
      {(tool === "move" || tool === "turn" || tool === "scale") && (
        <HandleLines state={state} mode={tool} {...drawing} />
      )}
    </svg>
  );
}
