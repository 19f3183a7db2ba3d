import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { pathOfScene, sentenceOf, v1 } from "scenecast";
import { Confirm } from "../components/dialog.js";
import { IconButton } from "../components/icon.js";
import { attempt } from "../components/notices.js";
import { counted, relativeTime } from "../format.js";
import type { Session } from "../session.js";
import { Thumbnail } from "./thumbnail.js";

function summaryOf(info: v1.SceneInfo): string {
  if (info.problem) return sentenceOf(info.problem);
  const facts = [
    info.nodes > 0n && counted(info.nodes, "node"),
    info.lastEditTime && `edited ${relativeTime(info.lastEditTime)}`,
    info.openViews > 0 && `${info.openViews} watching`,
  ];
  return facts.filter((fact) => typeof fact === "string").join(" · ");
}

export function SceneCard({
  session,
  info,
  onDeleted,
}: {
  session: Session;
  info: v1.SceneInfo;
  onDeleted: () => void;
}): JSX.Element {
  const [deleting, setDeleting] = useState(false);
  return (
    <li class="card">
      <a href={pathOfScene(info.name)}>
        <Thumbnail
          scene={session.client.scene(info.name)}
          revision={info.position?.revision ?? 0n}
        />
        <h2>{info.name}</h2>
        <p>{summaryOf(info)}</p>
      </a>
      {session.may(v1.Role.ADMIN) && (
        <IconButton icon="trash" label={`Delete ${info.name}`} onClick={() => setDeleting(true)} />
      )}
      {deleting && (
        <Confirm
          title={`Delete ${info.name}?`}
          text="The scene goes for everyone, with its checkpoints and links. This cannot be undone."
          verb="Delete"
          onConfirm={() => attempt(session.client.deleteScene(info.name).then(onDeleted))}
          onClose={() => setDeleting(false)}
        />
      )}
    </li>
  );
}
