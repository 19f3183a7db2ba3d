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

function nameOf({ name, author }: v1.Member): string {
  return name || author || "Someone";
}

export function Avatar({ member }: { member: v1.Member }): JSX.Element {
  const name = nameOf(member);
  return (
    <span
      class="avatar"
      title={name}
      aria-hidden="true"
      style={{ background: `hsl(${member.client % 360n} 55% 34%)` }}
    >
      {Array.from(name)[0]?.toUpperCase()}
    </span>
  );
}

export function People({ state }: { state: SceneState }): JSX.Element {
  const { caller, role } = state.session.server;
  const [name, setName] = useState(ownName.get());
  const others = state.others.value;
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
              <strong>{nameOf(member)}</strong>
              {member.author !== nameOf(member) && member.author && (
                <small>Signed in as {member.author}</small>
              )}
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}
