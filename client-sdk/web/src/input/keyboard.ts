// An element's key events, as inputs.
import { keyName } from "./key-names.js";

export interface KeyboardListener {
  key(name: string, down: boolean): void;
  /** Whether the page must not also act on the key, as by scrolling. */
  uses(name: string): boolean;
}

export function listenToKeyboard(
  element: HTMLElement,
  listener: KeyboardListener,
  signal: AbortSignal,
): void {
  const held = new Set<string>();
  const release = (name: string): void => {
    if (held.delete(name)) listener.key(name, false);
  };
  element.addEventListener(
    "keydown",
    (event) => {
      const name = keyName(event.code);
      // Shortcuts and the way out of the element stay the browser's.
      if (
        name === "tab" ||
        ((event.ctrlKey || event.metaKey || event.altKey) && !/^(left|right) /.test(name))
      )
        return;
      if (listener.uses(name)) event.preventDefault();
      if (held.has(name)) return;
      held.add(name);
      listener.key(name, true);
    },
    { signal },
  );
  element.addEventListener("keyup", (event) => release(keyName(event.code)), { signal });
  element.addEventListener("blur", () => held.forEach(release), { signal });
}
