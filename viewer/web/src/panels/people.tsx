import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { v1 } from "scenecast";
import type { SceneState } from "../scene/scene-state.js";
import { ownName } from "../session.js";

const ROLES: Partial<Record<v1.Role, string>> = {
  [v1.Role.VIEWER]: "a viewer",
  [v1.Role.CONTRIBUTOR]: "an editor of one part of the scene",
  [v1.Role.EDITOR]: "an editor",
  [v1.Role.ADMIN]: "an admin",
};

export function displayName({ name, author }: v1.Member): string {
  return name || author || "Someone";
}

// White text is legible on each, and none is the orange of one's own selection.
const COLORS = ["#1f6fd6", "#0c8050", "#b62d88", "#7147d8", "#0b7c8c", "#c2352f"];

export function colorOf({ client }: v1.Member): string {
  return COLORS[Number(client % BigInt(COLORS.length))] ?? "";
}

export function Avatar({ member }: { member: v1.Member }): JSX.Element {
  const name = displayName(member);
  return (
    <span class="avatar" title={name} aria-hidden="true" style={{ background: colorOf(member) }}>
      {Array.from(name)[0]?.toUpperCase()}
    </span>
  );
}

export function People({ state }: { state: SceneState }): JSX.Element {
  const { caller, role } = state.session.server;
  const [name, setName] = useState(ownName.get());
  const others = state.others.value;
  const following = state.following.value;
  // Under another name this is another client.
  const rename = (event: Event): void => {
    event.preventDefault();
    ownName.set(name.trim());
    location.reload();
  };
  return (
    <section class="padded">
      <form class="row" onSubmit={rename}>
        <label>
          Your name
          <input
            required
            maxLength={60}
            value={name}
            onInput={(event) => setName(event.currentTarget.value)}
          />
        </label>
        {name.trim() !== ownName.get() && <button class="primary">Change</button>}
      </form>
      <p class="hint">
        You are {ROLES[role]}
        {caller && `, signed in as ${caller}`}.{others.length === 0 && " Nobody else is here."}
      </p>
      <ul class="items" aria-label="Others who are here">
        {others.map((member) => (
          <li key={member.client}>
            <Avatar member={member} />
            <div>
              <strong>{displayName(member)}</strong>
              {member.author !== displayName(member) && member.author && (
                <small>Signed in as {member.author}</small>
              )}
            </div>
            <button
              aria-label={`Follow ${displayName(member)}`}
              aria-pressed={member.client === following}
              onClick={() =>
                state.presence?.follow(member.client === following ? undefined : member.client)
              }
            >
              {member.client === following ? "Following" : "Follow"}
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
