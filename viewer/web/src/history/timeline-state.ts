// Which moment of a scene's history the page shows, and what the timeline knows of it.
import { signal } from "@preact/signals";
import { latest, type RemoteScene, type ScenecastView, type v1 } from "scenecast";
import { report } from "../components/notices.js";

export class TimelineState {
  /** The oldest and the latest revision. Undefined while the timeline is closed. */
  readonly span = signal<{ oldest: bigint; latest: bigint } | undefined>(undefined);
  /** Where the slider is, which the picture follows. Undefined for the present. */
  readonly wanted = signal<{ revision: bigint; tick?: bigint } | undefined>(undefined);
  /** The revision on the screen. Undefined for the present. */
  readonly shown = signal<v1.RevisionInfo | undefined>(undefined);

  constructor(
    private readonly remote: RemoteScene,
    private readonly view: ScenecastView,
  ) {}

  get inThePast(): boolean {
    return this.wanted.value !== undefined || this.shown.value !== undefined;
  }

  async toggle(): Promise<void> {
    if (!this.span.value) return this.#readSpan();
    this.span.value = undefined;
    this.goTo(undefined);
  }

  /** Others go on editing, and old revisions are dropped. */
  async refresh(): Promise<void> {
    const span = await this.#askForSpan();
    if (this.span.value) this.span.value = span;
  }

  goTo(revision: bigint | undefined, tick?: bigint): void {
    this.wanted.value = revision === undefined ? undefined : { revision, tick };
    void this.#show();
  }

  /** To the next revision that is retained, or to the one before. */
  async step(forward: boolean): Promise<void> {
    const from = this.shown.value?.position?.revision;
    const { oldest = 0n, latest = 0n } = this.span.value ?? {};
    if (!forward) {
      this.goTo(from === undefined ? latest : from > oldest ? from - 1n : from);
      return;
    }
    if (from === undefined || from >= latest) {
      this.goTo(undefined);
      return;
    }
    // A list gives the newest of a range, and volatile commits leave gaps. So it halves the range.
    let [low, high] = [from + 1n, latest];
    for (let last = low; low < high; last = (low + high) / 2n) {
      const found = await this.#retainedUpTo(last, low);
      if (found?.position) high = found.position.revision;
      else low = last + 1n;
    }
    this.goTo(high);
  }

  async #askForSpan(): Promise<{ oldest: bigint; latest: bigint }> {
    const { oldest = 0n, revisions } = await this.remote.listRevisions({ pageSize: 1 });
    return { oldest, latest: revisions[0]?.position?.revision ?? oldest };
  }

  async #readSpan(): Promise<void> {
    this.span.value = await this.#askForSpan();
  }

  async #retainedUpTo(last: bigint, first = 0n): Promise<v1.RevisionInfo | undefined> {
    return (await this.remote.listRevisions({ first, last, pageSize: 1 })).revisions[0];
  }

  readonly #show = latest(async () => {
    const wanted = this.wanted.value;
    const before = this.shown.value;
    if (!wanted && !before) return;
    try {
      const known = before?.position?.revision === wanted?.revision ? before : undefined;
      const info = wanted && (known ?? (await this.#retainedUpTo(wanted.revision)));
      await this.view.seek(
        wanted && { revision: info?.position?.revision ?? wanted.revision, tick: wanted.tick },
      );
      this.shown.value = info;
    } catch (error) {
      report(error);
      if (this.wanted.value === wanted)
        this.wanted.value = before?.position && { revision: before.position.revision };
    }
  });
}
