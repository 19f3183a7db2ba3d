// Scrubs through a scene's history.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { Edit, v1 } from "scenecast";
import { IconButton } from "../components/icon.js";
import { attempt, notify } from "../components/notices.js";
import { relativeTime } from "../format.js";
import type { SceneState } from "../scene/scene-state.js";

const REFRESH_MILLISECONDS = 3000;
const TICKS_IN_A_SECOND = 60;
const VERBS: Partial<Record<v1.ChangeKind, string>> = {
  [v1.ChangeKind.CREATED]: "added",
  [v1.ChangeKind.DELETED]: "deleted",
};

/** Such as "ada deleted crate and 2 more, 5 minutes ago". */
function storyOf({ kind, author, client, changes, changeCount, time }: v1.RevisionInfo): string {
  if (kind === v1.RevisionKind.START) return "History starts here";
  const who = author || (client ? "Someone" : "The server");
  if (kind === v1.RevisionKind.RESTORE)
    return `${who} restored an earlier state, ${relativeTime(time)}`;
  const [change] = changes;
  const what = change
    ? `${VERBS[change.kind] ?? "changed"} ${change.nodeId ?? change.materialId ?? "the settings"}`
    : "changed nothing that is written";
  const more = changeCount > 1n ? ` and ${changeCount - 1n} more` : "";
  return `${who} ${what}${more}, ${relativeTime(time)}`;
}

function Ticks({ state, info }: { state: SceneState; info: v1.RevisionInfo }): JSX.Element | null {
  const { timeline } = state;
  const { revision = 0n, tick: first = 0n } = info.position ?? {};
  if (info.lastTick <= first) return null;
  const tick = timeline.wanted.value?.tick ?? info.lastTick;
  const time = `${(Number(tick) / TICKS_IN_A_SECOND).toFixed(2)} s`;
  return (
    <label class="ticks">
      <input
        type="range"
        aria-label="Time within the revision"
        aria-valuetext={time}
        min={String(first)}
        max={String(info.lastTick)}
        value={String(tick)}
        onInput={(event) => timeline.goTo(revision, BigInt(event.currentTarget.value))}
      />
      {time}
    </label>
  );
}

export function Timeline({ state }: { state: SceneState }): JSX.Element {
  const { timeline } = state;
  useEffect(() => {
    const refresh = (): void => void timeline.refresh().catch(() => undefined);
    const timer = setInterval(refresh, REFRESH_MILLISECONDS);
    return () => clearInterval(timer);
  }, [timeline]);
  const { oldest = 0n, latest = 0n } = timeline.span.value ?? {};
  const shown = timeline.shown.value;
  const revision = shown?.position?.revision;
  // The slider's last stop is the present.
  const place = timeline.wanted.value?.revision ?? latest + 1n;
  const restore = async (restored: bigint): Promise<void> => {
    await state.commit(new Edit().restoreRevision(restored));
    timeline.goTo(undefined);
    notify({
      text: `Restored revision ${restored}.`,
      action: { label: "Undo", run: () => state.undo() },
    });
    await timeline.refresh();
  };
  return (
    <section class="timeline" aria-label="History">
      <div>
        <IconButton icon="back" label="Earlier" onClick={() => attempt(timeline.step(false))} />
        <input
          type="range"
          aria-label="Revision"
          aria-valuetext={place > latest ? "Now" : `Revision ${place}`}
          min={String(oldest)}
          max={String(latest + 1n)}
          value={String(place)}
          onInput={(event) => {
            const chosen = BigInt(event.currentTarget.value);
            timeline.goTo(chosen > latest ? undefined : chosen);
          }}
        />
        <IconButton icon="chevron" label="Later" onClick={() => attempt(timeline.step(true))} />
        <IconButton icon="close" label="Close history" onClick={() => attempt(timeline.toggle())} />
      </div>
      <div>
        <p role="status">
          <strong>{shown ? `Revision ${revision}` : "Now"}</strong>
          {shown ? storyOf(shown) : "Drag the slider to see the scene as it was"}
        </p>
        {shown && <Ticks state={state} info={shown} />}
        {revision !== undefined && state.session.may(v1.Role.EDITOR) && (
          <button onClick={() => attempt(restore(revision))}>Restore</button>
        )}
        {shown && (
          <button class="primary" onClick={() => timeline.goTo(undefined)}>
            Back to now
          </button>
        )}
      </div>
    </section>
  );
}
