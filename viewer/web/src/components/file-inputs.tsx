// The two ways in which files come: dropped on the page, or chosen.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { FileSet } from "scenecast";
import { Icon } from "./icon.js";
import { attempt } from "./notices.js";

export type TakeFiles = (files: FileSet) => Promise<void>;

/** Call it during a click. */
export function chooseFiles(take: TakeFiles, { folder = false } = {}): void {
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    multiple: true,
    webkitdirectory: folder,
  });
  input.onchange = () => {
    if (input.files?.length) attempt(take(FileSet.of(input.files)));
  };
  input.click();
}

/** While it is rendered, the whole page takes files. */
export function DropZone({ text, take }: { text: string; take: TakeFiles }): JSX.Element | null {
  const [hovering, setHovering] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal };
    const hasFiles = (event: DragEvent): boolean =>
      event.dataTransfer?.types.includes("Files") ?? false;
    for (const type of ["dragenter", "dragover"] as const)
      addEventListener(type, (event) => setHovering(hasFiles(event)), options);
    // It has left the window if it has entered no other element.
    addEventListener("dragleave", (event) => event.relatedTarget ?? setHovering(false), options);
    addEventListener(
      "drop",
      (event) => {
        setHovering(false);
        if (event.dataTransfer && hasFiles(event))
          attempt(FileSet.dropped(event.dataTransfer).then(take));
      },
      options,
    );
    return () => listening.abort();
  }, [take]);
  return hovering ? (
    <div class="drop-zone">
      <Icon name="upload" />
      <p>{text}</p>
    </div>
  ) : null;
}
