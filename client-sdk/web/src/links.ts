// The addresses of scenes in the web viewer.
import { invalid } from "./errors.js";

/** The ID of a saved viewpoint or a note, for a page to open at. */
export interface Place {
  viewpoint?: string | undefined;
  note?: string | undefined;
}

/** Such as "/s/room", or "/s/room?note=leak". */
export function pathOfScene(name: string, place: Place = {}): string {
  const query = Object.entries(place).map(
    ([key, id = ""]: [string, string?]) => `${key}=${encodeURIComponent(id)}`,
  );
  // A browser would take these two names for folders.
  const dotted = name === "." || name === "..";
  if (dotted) query.unshift(name);
  return `/s/${dotted ? "" : encodeURIComponent(name)}${query.length > 0 ? "?" : ""}${query.join("&")}`;
}

/** Takes apart the address of a scene's page. The token is empty unless it is a shared link. */
export function parseLink(link: string): { server: string; scene: string; token: string } & Place {
  try {
    const url = new URL(link);
    const name = /^\/(?:s|embed)\/([^/]*)\/?$/.exec(url.pathname)?.[1];
    if (name !== undefined) {
      const { viewpoint, note } = Object.fromEntries(url.searchParams);
      return {
        server: url.origin,
        scene: decodeURIComponent(name || url.search.slice(1).replace(/&.*/, "")),
        token: url.hash.startsWith("#link.") ? url.hash.slice(1) : "",
        ...(viewpoint && { viewpoint }),
        ...(note && { note }),
      };
    }
  } catch {
    // Its own message would repeat the secret.
  }
  throw invalid("this is not a link to a scene; check that all of it was copied");
}
