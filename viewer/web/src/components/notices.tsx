// Short messages at the edge of the page, which a screen reader also speaks.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { sentenceOf } from "scenecast";
import { IconButton } from "./icon.js";

export interface Notice {
  text: string;
  error?: boolean;
  /** It stays until it is dismissed. */
  lasting?: boolean;
  /** From 0 to 1. */
  progress?: number;
  action?: { label: string; run: () => void };
}

const MOST_SHOWN = 4;
const BRIEF_MILLISECONDS = 4000;
const shown = signal<(Notice & { id: number })[]>([]);
let lastId = 0;

function dismiss(id: number): void {
  shown.value = shown.value.filter((notice) => notice.id !== id);
}

export function notify(notice: Notice): { update(change: Partial<Notice>): void; dismiss(): void } {
  const id = ++lastId;
  const others = shown.value.filter(({ text }) => text !== notice.text);
  // A job's progress outlasts any number of messages.
  shown.value = [
    ...others.filter(
      ({ progress }, index) => progress !== undefined || index > others.length - MOST_SHOWN,
    ),
    { ...notice, id },
  ];
  if (!notice.error && !notice.lasting && notice.progress === undefined)
    setTimeout(() => dismiss(id), BRIEF_MILLISECONDS);
  return {
    update: (change) =>
      (shown.value = shown.value.map((one) => (one.id === id ? { ...one, ...change } : one))),
    dismiss: () => dismiss(id),
  };
}

export function report(error: unknown): void {
  notify({ text: sentenceOf(error), error: true });
}

/** Shows the failure of a job that nobody waits for. */
export function attempt(job: Promise<unknown>): void {
  job.catch(report);
}

export function Notices(): JSX.Element {
  return (
    <div class="notices" aria-live="polite">
      {shown.value.map(({ id, text, error, progress, action }) => (
        <div key={id} class={error ? "notice error" : "notice"} role={error ? "alert" : undefined}>
          <p>{text}</p>
          {action && (
            <button
              onClick={() => {
                dismiss(id);
                action.run();
              }}
            >
              {action.label}
            </button>
          )}
          {progress === undefined ? (
            <IconButton icon="close" label="Dismiss" onClick={() => dismiss(id)} />
          ) : (
            <progress value={progress} aria-label="Upload" />
          )}
        </div>
      ))}
    </div>
  );
}
