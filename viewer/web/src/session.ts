// Who is using the page, and what they may do.
import { Client, parseLink, v1 } from "scenecast";

export interface Session {
  client: Client;
  server: v1.ServerInfo;
  /** The page was opened through a shared link. */
  linked: boolean;
  may(role: v1.Role): boolean;
}

/** A frame of another site may have no storage. */
function stored(
  storage: "localStorage" | "sessionStorage",
  key: string,
): { get(): string; set(value: string): void } {
  const use = (action: (store: Storage) => string | null): string => {
    try {
      return action(window[storage]) ?? "";
    } catch {
      return "";
    }
  };
  return {
    get: () => use((store) => store.getItem(`scenecast.${key}`)),
    set: (value) => use((store) => (store.setItem(`scenecast.${key}`, value), null)),
  };
}

/** It goes with the tab. */
export const accessToken = stored("sessionStorage", "token");
export const ownName = stored("localStorage", "name");

/** The scene that the page's address names, if it names one, with the secret of a link and the place to open at. */
export function addressed(): ReturnType<typeof parseLink> | undefined {
  return location.pathname === "/" ? undefined : parseLink(location.href);
}

export async function openSession(typedToken: string): Promise<Session> {
  if (!ownName.get()) ownName.set(`Guest ${Math.floor(1000 + Math.random() * 9000)}`);
  const secret = addressed()?.token ?? "";
  const client = new Client({
    server: location.origin,
    token: secret || typedToken,
    author: ownName.get(),
  });
  const server = await client.info();
  return { client, server, linked: secret !== "", may: (role) => server.role >= role };
}

export function signOut(): void {
  accessToken.set("");
  location.assign("/");
}
