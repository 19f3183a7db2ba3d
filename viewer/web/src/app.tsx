// Connects, and chooses the page.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Code, ScenecastError, sentenceOf, v1 } from "scenecast";
import { Notices } from "./components/notices.js";
import { SceneList } from "./list/scene-list.js";
import { MessagePage } from "./pages/message-page.js";
import { SignIn } from "./pages/sign-in.js";
import { ScenePage } from "./scene/scene-page.js";
import { accessToken, addressed, openSession, type Session, signOut } from "./session.js";

const RETRY_MILLISECONDS = 2000;

function Page({ session }: { session: Session }): JSX.Element {
  const scene = addressed()?.scene;
  if (scene) return <ScenePage session={session} name={scene} />;
  if (session.may(v1.Role.VIEWER)) return <SceneList session={session} />;
  return (
    <MessagePage
      title="This token cannot list scenes"
      text="Open a scene by its own address, which ends in /s/ and the scene's name."
    >
      <button onClick={signOut}>Sign out</button>
    </MessagePage>
  );
}

function Connecting(): JSX.Element | null {
  const [attempt, setAttempt] = useState({ token: accessToken.get() });
  const [outcome, setOutcome] = useState<{ session?: Session; error?: unknown }>({});
  useEffect(() => {
    openSession(attempt.token).then(
      (session) => {
        accessToken.set(attempt.token);
        setOutcome({ session });
      },
      (error: unknown) => {
        setOutcome({ error });
        if (error instanceof ScenecastError && error.code === Code.Unavailable)
          setTimeout(() => setAttempt({ ...attempt }), RETRY_MILLISECONDS);
      },
    );
  }, [attempt]);

  const { session, error } = outcome;
  if (session) return <Page session={session} />;
  if (error === undefined) return null;
  const code = error instanceof ScenecastError ? error.code : Code.Unknown;
  if (code === Code.Unavailable)
    return (
      <MessagePage
        title="The server is not answering"
        text={`${sentenceOf(error)} This page keeps trying.`}
      />
    );
  if (location.hash !== "" && (code === Code.Unauthenticated || code === Code.InvalidArgument)) {
    const text = location.hash.startsWith("#link.")
      ? sentenceOf(error)
      : "This link is not valid; check that all of it was copied.";
    return (
      <MessagePage
        title="This link does not open"
        text={`${text} Ask the person who sent it for a new one.`}
      />
    );
  }
  if (code === Code.Unauthenticated || (code === Code.InvalidArgument && attempt.token !== "")) {
    return (
      <SignIn
        problem={attempt.token ? sentenceOf(error) : ""}
        onToken={(token) => setAttempt({ token })}
      />
    );
  }
  return <MessagePage title="This page cannot open" text={sentenceOf(error)} />;
}

export function App(): JSX.Element {
  // Any site may frame this address, so it must give no more than a link does.
  if (location.pathname.startsWith("/embed/") && !location.hash.startsWith("#link.")) {
    return (
      <MessagePage title="This page needs a link" text="Its address must end in a link's secret." />
    );
  }
  return (
    <>
      <Connecting />
      <Notices />
    </>
  );
}
