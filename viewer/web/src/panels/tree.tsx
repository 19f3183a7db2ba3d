// The nodes of a scene. Only the rows that are in sight are rendered.
import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Edit } from "scenecast";
import { Icon } from "../components/icon.js";
import { attempt } from "../components/notices.js";
import type { SceneState } from "../scene/scene-state.js";
import { Outline, type Row } from "./outline.js";
import { useWatch } from "./use-watch.js";

const ROW_HEIGHT = matchMedia("(pointer: coarse)").matches ? 40 : 30;
const INDENT = 14;
const DEEPEST_INDENT = 10;

interface RowProps {
  state: SceneState;
  row: Row;
  index: number;
  expand: (open: boolean) => void;
}

function TreeRow({ state, row, index, expand }: RowProps): JSX.Element {
  const { id, depth, icon, visible, expanded } = row;
  const only = (action: () => void) => (event: Event) => {
    event.stopPropagation();
    action();
  };
  return (
    <div
      id={`row-${index}`}
      role="treeitem"
      class={visible ? undefined : "hidden-node"}
      aria-level={depth + 1}
      aria-selected={id === state.selected.value}
      aria-expanded={expanded}
      aria-description={visible ? undefined : "Hidden"}
      style={{
        top: index * ROW_HEIGHT,
        height: ROW_HEIGHT,
        paddingLeft: Math.min(depth, DEEPEST_INDENT) * INDENT,
      }}
      onClick={() => (state.selected.value = id)}
      onDblClick={() => state.fit()}
    >
      <span
        class="twisty"
        onClick={expanded === undefined ? undefined : only(() => expand(!expanded))}
      >
        {expanded !== undefined && <Icon name="chevron" />}
      </span>
      <Icon name={icon} />
      <span class="name">{id}</span>
      {state.edits && (
        <span
          class="eye"
          title={visible ? "Hide it for everyone" : "Show it"}
          aria-hidden="true"
          onClick={only(() =>
            attempt(state.commit(new Edit().updateNode(id, { visible: !visible }))),
          )}
        >
          <Icon name={visible ? "eye" : "eyeOff"} />
        </span>
      )}
    </div>
  );
}

export function Tree({ state }: { state: SceneState }): JSX.Element {
  const outline = useMemo(() => new Outline(), []);
  const [version, setVersion] = useState(0);
  const [expanded, setExpanded] = useState<ReadonlySet<string>>(new Set());
  const [search, setSearch] = useState("");
  const [scrolled, setScrolled] = useState(0);
  const list = useRef<HTMLDivElement>(null);
  useWatch(state, undefined, (event) => {
    if (outline.apply(event)) setVersion((before) => before + 1);
  });
  const rows = useMemo(() => outline.rows(expanded, search), [outline, version, expanded, search]);
  const selected = state.selected.value;
  const current = useMemo(() => rows.findIndex(({ id }) => id === selected), [rows, selected]);

  // A node that is picked in the picture shows in the tree.
  useEffect(() => {
    const above = new Set(expanded);
    for (let id = outline.parentOf(selected); id; id = outline.parentOf(id)) above.add(id);
    if (above.size > expanded.size) setExpanded(above);
  }, [selected, version > 0]);
  useEffect(() => {
    const box = list.current;
    if (box && current >= 0)
      box.scrollTop = Math.min(
        Math.max(box.scrollTop, (current + 1) * ROW_HEIGHT - box.clientHeight),
        current * ROW_HEIGHT,
      );
  }, [selected, current >= 0]);

  const expand = (id: string, open: boolean): void =>
    setExpanded(new Set(open ? [...expanded, id] : [...expanded].filter((other) => other !== id)));
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = rows[current];
    const places: Partial<Record<string, number>> = {
      ArrowDown: current + 1,
      ArrowUp: Math.max(current - 1, 0),
      Home: 0,
      End: rows.length - 1,
    };
    const place = event.key === "ArrowRight" && row?.expanded ? current + 1 : places[event.key];
    if (place !== undefined) state.selected.value = rows[place]?.id ?? selected;
    else if (event.key === "ArrowRight" && row?.expanded === false) expand(selected, true);
    else if (event.key === "ArrowLeft" && row?.expanded) expand(selected, false);
    else if (event.key === "ArrowLeft")
      state.selected.value = outline.parentOf(selected) || selected;
    else return;
    event.preventDefault();
  };

  const first = Math.max(0, Math.min(Math.floor(scrolled / ROW_HEIGHT), rows.length) - 5);
  const shown = rows.slice(first, first + Math.ceil(innerHeight / ROW_HEIGHT) + 10);
  return (
    <section class="tree">
      <input
        type="search"
        aria-label="Search nodes"
        placeholder="Search nodes"
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      {version > 0 && rows.length === 0 && (
        <p class="hint" role="status">
          {search ? "No node has that in its name." : "The scene has no nodes."}
        </p>
      )}
      <div
        ref={list}
        role="tree"
        aria-label="Nodes"
        tabIndex={0}
        aria-activedescendant={current < 0 ? undefined : `row-${current}`}
        onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}
        onKeyDown={onKeyDown}
      >
        <div role="none" style={{ height: rows.length * ROW_HEIGHT }}>
          {shown.map((row, offset) => (
            <TreeRow
              key={row.id}
              state={state}
              row={row}
              index={first + offset}
              expand={(open) => expand(row.id, open)}
            />
          ))}
        </div>
      </div>
    </section>
  );
}
