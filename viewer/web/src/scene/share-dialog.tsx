import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { sentenceOf, type SharedLink, type v1 } from "scenecast";
import { Dialog } from "../components/dialog.js";
import { relativeTime } from "../format.js";
import type { SceneState } from "./scene-state.js";

const DAY = 86_400;
const LIFETIMES = [
  ["1 hour", 3600],
  ["1 day", DAY],
  ["7 days", 7 * DAY],
  ["30 days", 30 * DAY],
  ["1 year", 365 * DAY],
] as const;

function NewLink({ url }: { url: string }): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState(false);
  useEffect(() => field.current?.select(), []);
  return (
    <>
      <div class="row">
        <input
          ref={field}
          readOnly
          aria-label="The link"
          value={url}
          onFocus={(event) => event.currentTarget.select()}
        />
        {isSecureContext && (
          <button
            onClick={() =>
              void navigator.clipboard.writeText(url).then(
                () => setCopied(true),
                () => field.current?.select(),
              )
            }
          >
            {copied ? "Copied" : "Copy"}
          </button>
        )}
      </div>
      <p class="hint">
        Copy it now, as it is not shown again.
        {/^https?:\/\/(127\.|localhost|\[::1\])/.test(url) &&
          " This address opens only on the server's own machine."}
      </p>
    </>
  );
}

export function ShareDialog({
  state,
  onClose,
}: {
  state: SceneState;
  onClose: () => void;
}): JSX.Element {
  const { remote, session } = state;
  const longest = Number(session.server.limits.max_link_seconds ?? Infinity);
  const [seconds, setSeconds] = useState(Math.min(7 * DAY, longest));
  const [made, setMade] = useState<SharedLink>();
  const [links, setLinks] = useState<v1.Link[]>([]);
  const [problem, setProblem] = useState("");
  const change = (job: Promise<unknown>): void => {
    setProblem("");
    job
      .then(() => remote.listLinks())
      .then(setLinks, (error: unknown) => setProblem(sentenceOf(error)));
  };
  useEffect(() => change(Promise.resolve()), [remote]);
  return (
    <Dialog title={`Share ${remote.name}`} onClose={onClose}>
      {session.server.caller ? (
        <p>
          Anyone with a link can look around this scene and use its buttons. They cannot edit it,
          read its data or download its models.
        </p>
      ) : (
        <p class="banner">
          This server has no tokens, so a link restricts nothing. Whoever reaches the server can
          read and edit every scene.
        </p>
      )}
      <form
        class="row"
        onSubmit={(event) => {
          event.preventDefault();
          change(remote.share(seconds).then(setMade));
        }}
      >
        <label>
          Lasts for
          <select
            value={seconds}
            onChange={(event) => setSeconds(Number(event.currentTarget.value))}
          >
            {LIFETIMES.filter(([, length]) => length <= longest).map(([name, length]) => (
              <option key={name} value={length}>
                {name}
              </option>
            ))}
            {longest < 7 * DAY && <option value={longest}>the longest allowed</option>}
          </select>
        </label>
        <button class="primary">Create link</button>
      </form>
      {made && links.some(({ id }) => id === made.link.id) && (
        <NewLink key={made.url} url={made.url} />
      )}
      <p class="problem" role="alert">
        {problem}
      </p>
      <ul class="items" aria-label="Links that still work">
        {links.map(({ id, author, expires }) => (
          <li key={id}>
            <div>
              <strong>Link {id.slice(0, 6)}</strong>
              <small>
                {author && `By ${author} · `}expires {relativeTime(expires)}
              </small>
            </div>
            <button
              aria-label={`Revoke link ${id.slice(0, 6)}`}
              onClick={() => change(remote.revokeLink(id))}
            >
              Revoke
            </button>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
