// The names of nodes and parts, such as "crate" and "car/door".
import type { Hit } from "../../gen/index.js";

/** Empty if it hit nothing. */
export function nameOf(hit: Hit | undefined): string {
  return hit?.part ? `${hit.node}/${hit.part}` : (hit?.node ?? "");
}

/** `part` is empty for a node's name. A part's own name may have "/" in it. */
export function splitName(name: string): { node: string; part: string } {
  const [node = "", ...rest] = name.split("/");
  return { node, part: rest.join("/") };
}
