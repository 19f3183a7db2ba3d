// The addresses of scenes in the web viewer.
import { invalid } from "./errors.js";

/** Such as "/s/room". */
export function pathOfScene(name: string): string {
  // A browser would take these two names for folders.
  return name === "." || name === ".." ? `/s/?${name}` : `/s/${encodeURIComponent(name)}`;
}

/** Takes apart the address of a scene's page. The token is empty unless it is a shared link. */
export function parseLink(link: string): { server: string; scene: string; token: string } {
  try {
    const url = new URL(link);
    const name = /^\/s\/([^/]*)\/?$/.exec(url.pathname)?.[1];
    if (name !== undefined) {
      const scene = decodeURIComponent(name || url.search.slice(1));
      return {
        server: url.origin,
        scene,
        token: url.hash.startsWith("#link.") ? url.hash.slice(1) : "",
      };
    }
  } catch {
    // Its own message would repeat the secret.
  }
  throw invalid("this is not a link to a scene; check that all of it was copied");
}
