import type { JSX, TargetedKeyboardEvent } from "preact";
import { NotesPanel } from "../review/notes-panel.js";
import { ReviewPanel } from "../review/review-panel.js";
import type { PanelName, SceneState } from "../scene/scene-state.js";
import { Checkpoints } from "./checkpoints.js";
import { Inspector } from "./inspector.js";
import { People } from "./people.js";
import { Tree } from "./tree.js";

const TABS: [PanelName, string][] = [
  ["nodes", "Nodes"],
  ["review", "Review"],
  ["notes", "Notes"],
  ["checkpoints", "Checkpoints"],
  ["people", "People"],
];

export function SidePanel({ state }: { state: SceneState }): JSX.Element {
  const { panel } = state;
  const selected = state.selected.value;
  const step = (event: TargetedKeyboardEvent<HTMLElement>): void => {
    const way = event.key === "ArrowRight" ? 1 : event.key === "ArrowLeft" ? TABS.length - 1 : 0;
    if (way === 0) return;
    const index = (TABS.findIndex(([name]) => name === panel.value) + way) % TABS.length;
    panel.value = TABS[index]?.[0];
    event.currentTarget.querySelectorAll("button")[index]?.focus();
  };
  return (
    <aside class="panel" aria-label="Details">
      <div role="tablist" onKeyDown={step}>
        {TABS.map(([name, label]) => (
          <button
            key={name}
            id={`tab-${name}`}
            role="tab"
            aria-selected={panel.value === name}
            tabIndex={panel.value === name ? 0 : -1}
            onClick={() => (panel.value = name)}
          >
            {label}
          </button>
        ))}
      </div>
      <div
        role="tabpanel"
        aria-labelledby={`tab-${panel.value ?? ""}`}
        class={panel.value === "nodes" && selected ? "inspecting" : undefined}
      >
        {panel.value === "nodes" && <Tree state={state} />}
        {panel.value === "nodes" && selected && (
          <Inspector key={selected} state={state} name={selected} />
        )}
        {panel.value === "review" && <ReviewPanel state={state} />}
        {panel.value === "notes" && <NotesPanel state={state} />}
        {panel.value === "checkpoints" && <Checkpoints state={state} />}
        {panel.value === "people" && <People state={state} />}
      </div>
    </aside>
  );
}
