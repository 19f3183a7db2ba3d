import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Edit, v1 } from "scenecast";
import { Confirm } from "../components/dialog.js";
import { IconButton } from "../components/icon.js";
import { attempt, notify } from "../components/notices.js";
import { relativeTime } from "../format.js";
import type { SceneState } from "../scene/scene-state.js";

// Nothing tells of another client's new checkpoint.
const REFRESH_MILLISECONDS = 5000;

export function Checkpoints({ state }: { state: SceneState }): JSX.Element {
  const { remote, session } = state;
  const [checkpoints, setCheckpoints] = useState<v1.Checkpoint[]>();
  const [name, setName] = useState("");
  const [deleting, setDeleting] = useState<string>();
  const refresh = async (): Promise<void> =>
    setCheckpoints(
      (await remote.listCheckpoints()).sort((a, b) =>
        Number((b.time?.seconds ?? 0n) - (a.time?.seconds ?? 0n)),
      ),
    );
  const live = state.connection.value.state === "live";
  useEffect(() => {
    if (!live) return;
    attempt(refresh());
    const timer = setInterval(() => void refresh().catch(() => undefined), REFRESH_MILLISECONDS);
    return () => clearInterval(timer);
  }, [remote, live]);
  const save = async (): Promise<void> => {
    await remote.createCheckpoint(name.trim());
    setName("");
    await refresh();
  };
  const restore = async (checkpoint: string): Promise<void> => {
    await state.commit(new Edit().restoreCheckpoint(checkpoint));
    notify({ text: `Restored ${checkpoint}.`, action: { label: "Undo", run: () => state.undo() } });
  };
  const edits = session.may(v1.Role.EDITOR);
  return (
    <section class="padded">
      {edits && (
        <form
          class="row"
          onSubmit={(event) => {
            event.preventDefault();
            attempt(save());
          }}
        >
          <input
            aria-label="Name of a new checkpoint"
            placeholder="Name this state"
            required
            value={name}
            onInput={(event) => setName(event.currentTarget.value)}
          />
          <button class="primary">Save</button>
        </form>
      )}
      {checkpoints?.length === 0 && (
        <p class="hint">
          A checkpoint is a saved state of the scene, which an editor can return to. There are none
          yet.
        </p>
      )}
      <ul class="items" aria-label="Checkpoints">
        {checkpoints?.map((checkpoint) => (
          <li key={checkpoint.name}>
            <div>
              <strong>{checkpoint.name}</strong>
              <small>
                Revision {String(checkpoint.position?.revision ?? 0)} ·{" "}
                {relativeTime(checkpoint.time)}
              </small>
            </div>
            {edits && (
              <button
                aria-label={`Restore ${checkpoint.name}`}
                onClick={() => attempt(restore(checkpoint.name))}
              >
                Restore
              </button>
            )}
            {session.may(v1.Role.ADMIN) && (
              <IconButton
                icon="trash"
                label={`Delete ${checkpoint.name}`}
                onClick={() => setDeleting(checkpoint.name)}
              />
            )}
          </li>
        ))}
      </ul>
      {deleting !== undefined && (
        <Confirm
          title={`Delete ${deleting}?`}
          text="The checkpoint goes for everyone. The scene stays as it is."
          verb="Delete"
          onConfirm={() => attempt(remote.deleteCheckpoint(deleting).then(refresh))}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </section>
  );
}
