// The selection's handles, which the pointer drags.
import type { JSX, TargetedPointerEvent } from "preact";
import { useRef } from "preact/hooks";
import { type Handle, HandleDrag, type HandleMode, Handles, type Point, type v1 } from "scenecast";
import { attempt } from "../components/notices.js";
import type { SceneState } from "../scene/scene-state.js";

interface Props {
  state: SceneState;
  mode: HandleMode;
  info: v1.FrameInfo;
  /** The frame's pixels in one CSS pixel. */
  density: number;
}

const LENGTH = 80;

export function HandleLines({ state, mode, info, density }: Props): JSX.Element | null {
  const drag = useRef<{ handles: Handles; from: Point; commits: HandleDrag }>();
  const { view, subject } = state;
  if (!subject.value) return null;
  const handles = new Handles(subject.value, mode, info, LENGTH * density);
  const press = (event: TargetedPointerEvent<SVGGElement>): void => {
    event.currentTarget.setPointerCapture(event.pointerId);
    const commits = new HandleDrag(state.remote, handles.subject);
    drag.current = { handles, from: view.pixelAt(event), commits };
  };
  const move = (handle: Handle, place: Point): void => {
    if (!drag.current) return;
    const { handles, from, commits } = drag.current;
    attempt(commits.moveTo(handles.dragged(handle, from, view.pixelAt(place))));
  };
  const release = (): void => {
    if (drag.current) attempt(drag.current.commits.end());
    drag.current = undefined;
  };
  return (
    <>
      {Array.from(handles.lines, ([handle, line]) => {
        const points = line.map(({ x, y }) => `${x},${y}`).join(" ");
        const tip = line.at(-1);
        return (
          <g
            key={handle}
            class={`handle ${handle}`}
            onPointerDown={press}
            onPointerMove={(event) => move(handle, event)}
            onLostPointerCapture={release}
          >
            <polyline class="grip" points={points} />
            <polyline points={points} />
            {mode !== "turn" && <circle cx={tip?.x} cy={tip?.y} r={6 * density} />}
          </g>
        );
      })}
    </>
  );
}
