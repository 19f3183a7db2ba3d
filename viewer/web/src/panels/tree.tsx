// The nodes of a scene, and the parts of its models. Only the rows that are in sight are rendered.
import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Edit, splitName } from "scenecast";
import { Icon } from "../components/icon.js";
import { attempt } from "../components/notices.js";
import type { SceneState } from "../scene/scene-state.js";
import { MOST_SEARCHED_MODELS, Outline, type Row } from "./outline.js";
import { PartLists } from "./part-lists.js";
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
  const { id, label, depth, icon, visible, expanded } = row;
  useEffect(() => void row.list?.need(row.index ?? 0), [row]);
  const toggle = (): void => {
    const { node, part } = splitName(id);
    const patch = { visible: !visible };
    attempt(
      state.commit(part ? new Edit().setPart(node, part, patch) : new Edit().updateNode(id, patch)),
    );
  };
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
      aria-selected={id !== "" && id === state.selected.value}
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
      <span class="name">{label}</span>
      {state.edits && id && (
        <span
          class="eye"
          title={visible ? "Hide it for everyone" : "Show it"}
          aria-hidden="true"
          onClick={only(toggle)}
        >
          <Icon name={visible ? "eye" : "eyeOff"} />
        </span>
      )}
    </div>
  );
}

export function Tree({ state }: { state: SceneState }): JSX.Element {
  const [version, setVersion] = useState(0);
  const parts = useMemo(
    () => new PartLists(state.remote, () => setVersion((before) => before + 1)),
    [state],
  );
  const outline = useMemo(() => new Outline(parts), [parts]);
  const [expanded, setExpanded] = useState<ReadonlySet<string>>(new Set());
  const [search, setSearch] = useState("");
  const [scrolled, setScrolled] = useState(0);
  const list = useRef<HTMLDivElement>(null);
  useWatch(state, {}, (event) => {
    if (outline.apply(event)) setVersion((before) => before + 1);
  });
  const rows = useMemo(() => outline.rows(expanded, search), [outline, version, expanded, search]);
  const selected = state.selected.value;
  const current = useMemo(
    () => (selected ? rows.findIndex(({ id }) => id === selected) : -1),
    [rows, selected],
  );

  // What is picked in the picture shows in the tree.
  useEffect(() => {
    const reveal = (above: string[]): void => {
      for (let id = splitName(selected).node; (id = outline.parentOf(id)); ) above.push(id);
      setExpanded((before) =>
        above.every((id) => before.has(id)) ? before : new Set([...before, ...above]),
      );
    };
    if (current < 0) parts.ancestorsOf(selected).then(reveal, () => undefined);
  }, [selected, version > 0, search === ""]);
  useEffect(() => {
    const box = list.current;
    if (box && current >= 0)
      box.scrollTop = Math.min(
        Math.max(box.scrollTop, (current + 1) * ROW_HEIGHT - box.clientHeight),
        current * ROW_HEIGHT,
      );
  }, [selected, current >= 0, search === ""]);

  const expand = (id: string, open: boolean): void =>
    setExpanded(new Set(open ? [...expanded, id] : [...expanded].filter((other) => other !== id)));
  const select = async (row: Row | undefined): Promise<void> => {
    if (!row) return;
    const { list, index = 0 } = row;
    if (!row.id) await list?.need(index);
    const part = list?.parts[index];
    state.selected.value = part ? `${list.node}/${part.name}` : row.id;
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = rows[current];
    const places: Partial<Record<string, number>> = {
      ArrowDown: current + 1,
      ArrowUp: Math.max(current - 1, 0),
      Home: 0,
      End: rows.length - 1,
    };
    const place = event.key === "ArrowRight" && row?.expanded ? current + 1 : places[event.key];
    if (place !== undefined) void select(rows[place]);
    else if (event.key === "ArrowRight" && row?.expanded === false) expand(selected, true);
    else if (event.key === "ArrowLeft" && row?.expanded) expand(selected, false);
    else if (event.key === "ArrowLeft")
      state.selected.value =
        rows.findLast(({ depth }, index) => index < current && depth < (row?.depth ?? 0))?.id ??
        selected;
    else return;
    event.preventDefault();
  };

  const first = Math.max(0, Math.min(Math.floor(scrolled / ROW_HEIGHT), rows.length) - 5);
  const shown = rows.slice(first, first + Math.ceil(innerHeight / ROW_HEIGHT) + 10);
  return (
    <section class="tree">
      <input
        type="search"
        aria-label="Search nodes and parts"
        placeholder="Search nodes, parts and properties"
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      {version > 0 && rows.length === 0 && (
        <p class="hint" role="status">
          {search ? "No name or property has that in it." : "The scene has no nodes."}
        </p>
      )}
      {search && outline.models().length > MOST_SEARCHED_MODELS && (
        <p class="hint">Only the parts of the first {MOST_SEARCHED_MODELS} models are searched.</p>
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
              key={row.id || first + offset}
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
