import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { MessagePage } from "./message-page.js";

export function SignIn({
  problem,
  onToken,
}: {
  problem: string;
  onToken: (token: string) => void;
}): JSX.Element {
  const [token, setToken] = useState("");
  return (
    <MessagePage
      title="Sign in to Scenecast"
      text="This server needs an access token. Whoever runs the server can give you one."
    >
      <form
        class="row"
        onSubmit={(event) => {
          event.preventDefault();
          onToken(token.trim());
        }}
      >
        <input
          type="password"
          aria-label="Access token"
          placeholder="Access token"
          autocomplete="current-password"
          required
          autofocus
          value={token}
          onInput={(event) => setToken(event.currentTarget.value)}
        />
        <button class="primary">Sign in</button>
      </form>
      <p class="problem" role="alert">
        {problem}
      </p>
    </MessagePage>
  );
}
