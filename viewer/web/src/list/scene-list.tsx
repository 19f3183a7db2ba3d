// The front page.
import type { JSX } from "preact";
import { useCallback, useEffect, useState } from "preact/hooks";
import { type FileSet, sentenceOf, v1 } from "scenecast";
import { chooseFiles, DropZone, type TakeFiles } from "../components/file-inputs.js";
import { Icon } from "../components/icon.js";
import { attempt } from "../components/notices.js";
import { type Session, signOut } from "../session.js";
import { createFreeScene, openFiles, openScenePage } from "./new-scene.js";
import { SceneCard } from "./scene-card.js";

const REFRESH_MILLISECONDS = 5000;
// Fewer are quicker to look through than to search.
const SEARCH_FROM = 7;

function EmptyState({ take }: { take: TakeFiles | undefined }): JSX.Element {
  return (
    <section class="empty">
      <Icon name={take ? "upload" : "cube"} />
      <h2>{take ? "Open your first model" : "There are no scenes yet"}</h2>
      <p>
        {take
          ? "Drop a 3D model, its folder, or a scene file on this page. The server renders it, so this device needs no graphics power."
          : "They will show here once an editor has made one."}
      </p>
      {take && (
        <div class="buttons">
          <button class="primary" onClick={() => chooseFiles(take)}>
            Choose files
          </button>
          <button class="fine-pointer" onClick={() => chooseFiles(take, { folder: true })}>
            Choose a folder
          </button>
        </div>
      )}
    </section>
  );
}

function useScenes({ client }: Session): {
  scenes?: v1.SceneInfo[];
  problem?: string;
  refresh: () => void;
} {
  const [state, setState] = useState<{ scenes?: v1.SceneInfo[]; problem?: string }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    // Unlike the list, this fails at once if the server is away.
    const listing =
      document.hidden && round > 0
        ? Promise.resolve()
        : client
            .info()
            .then(() => client.listScenes())
            .then(
              (scenes) => setState({ scenes }),
              (error: unknown) => setState((before) => ({ ...before, problem: sentenceOf(error) })),
            );
    void listing.then(
      () => (timer = setTimeout(() => setRound((before) => before + 1), REFRESH_MILLISECONDS)),
    );
    return () => clearTimeout(timer);
  }, [client, round]);
  return { ...state, refresh: () => setRound(round + 1) };
}

export function SceneList({ session }: { session: Session }): JSX.Element {
  const { client, server } = session;
  const { scenes, problem, refresh } = useScenes(session);
  const [search, setSearch] = useState("");
  const open = useCallback((files: FileSet) => openFiles(client, files), [client]);
  const take = session.may(v1.Role.EDITOR) ? open : undefined;
  const found =
    scenes?.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase())) ?? [];
  return (
    <div class="list-page">
      <header>
        <h1>
          <img src="/icon.svg" alt="" width="28" height="28" />
          Scenecast
        </h1>
        {(search !== "" || found.length >= SEARCH_FROM) && (
          <input
            type="search"
            aria-label="Search scenes"
            placeholder="Search scenes"
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
        )}
        {take && (
          <button onClick={() => attempt(createFreeScene(client, "scene").then(openScenePage))}>
            New scene
          </button>
        )}
        {take && scenes?.length !== 0 && (
          <button class="primary" onClick={() => chooseFiles(take)}>
            <Icon name="upload" />
            Open a model
          </button>
        )}
      </header>
      <main>
        {problem && (
          <p class="banner" role="alert">
            {problem}
          </p>
        )}
        {scenes?.length === 0 && <EmptyState take={take} />}
        {search !== "" && found.length === 0 && <p class="hint">No scene has that in its name.</p>}
        <ul class="cards" aria-label="Scenes">
          {found.map((info) => (
            <SceneCard key={info.name} session={session} info={info} onDeleted={refresh} />
          ))}
        </ul>
      </main>
      <footer>
        <span>
          Scenecast {server.version} on {server.device}
        </span>
        <a href="/licenses.txt">Licences</a>
        {server.caller && (
          <button class="plain" onClick={signOut}>
            Sign out {server.caller}
          </button>
        )}
      </footer>
      {take && <DropZone text="Drop to open it in a new scene" take={take} />}
    </div>
  );
}
