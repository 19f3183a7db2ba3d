// What the parts of a scene's page share, and what they can do.
import { computed, effect, signal } from "@preact/signals";
import {
  type ConnectionDetail,
  Edit,
  type FileSet,
  Code,
  type HandleMode,
  latest,
  type Movable,
  nameOf,
  type Point,
  readMovable,
  type RemoteScene,
  ScenecastError,
  splitName,
  v1,
  ViewPresence,
} from "scenecast";
import { attempt, notify, report } from "../components/notices.js";
import { TimelineState } from "../history/timeline-state.js";
import { importFiles, mainFilesOf, showWarnings } from "../importing.js";
import { colorOf } from "../panels/people.js";
import { Choices, type Override } from "../review/choices.js";
import { Measurement } from "../review/measurement.js";
import { goTo } from "../review/places.js";
import { addressed, type Session } from "../session.js";
import { NodeDrag } from "./node-drag.js";

export type PanelName = "nodes" | "review" | "notes" | "checkpoints" | "people";
/** What a click or a drag in the picture does, beside moving the camera. */
export type Tool = "select" | HandleMode | "measure" | "note";

const HIGHLIGHT = "#ffa020";

export class SceneState {
  readonly view = document.createElement("scenecast-view");
  readonly remote: RemoteScene;
  readonly timeline: TimelineState;
  readonly connection = signal<ConnectionDetail>({ state: "connecting", message: "" });
  readonly revision = signal<bigint | undefined>(undefined);
  /** An application has this viewer's camera and keys. */
  readonly seated = signal(false);
  /** Of the frame on the screen. */
  readonly frame = signal<v1.FrameInfo | undefined>(undefined);
  /** The name of a node or a part, or empty. */
  readonly selected = signal("");
  /** Where the selection is, for its handles. */
  readonly subject = signal<Movable | undefined>(undefined);
  readonly choices = new Choices();
  readonly tool = signal<Tool>("select");
  readonly measurement = new Measurement(this.view);
  /** Where the next note is to go. */
  readonly pin = signal<v1.Hit | undefined>(undefined);
  /** The ID of the note that was last gone to. */
  readonly note = signal("");
  presence: ViewPresence | undefined;
  /** It changes whenever one of their cameras or pointers moves. */
  readonly members = signal<v1.Member[]>([]);
  /** The same, but it changes only when one comes or goes. */
  readonly others = signal<v1.Member[]>([]);
  readonly following = signal<bigint | undefined>(undefined);
  readonly flying = signal(false);
  readonly gyro = signal(false);
  /** The scene has made a sound. */
  readonly sounds = signal(false);
  readonly muted = signal(false);
  readonly panel = signal<PanelName | undefined>(undefined);
  readonly dialog = signal<"help" | "share" | undefined>(undefined);

  constructor(
    readonly session: Session,
    name: string,
  ) {
    const { view } = this;
    this.remote = session.client.scene(name);
    this.timeline = new TimelineState(this.remote, view);
    // The panels and the tools that edit are about the present.
    effect(() => {
      if (!this.timeline.inThePast) return;
      this.panel.value = undefined;
      this.selected.value = "";
      if (this.tool.peek() !== "measure") this.chooseTool("select");
    });
    view.client = session.client;
    view.setAttribute("scene", name);
    view.toggleAttribute("sound", true);
    view.addEventListener("sound", () => this.#noteSound());
    view.addEventListener("connection", ({ detail }) => (this.connection.value = detail));
    view.addEventListener("refusal", ({ detail }) => report(detail));
    view.addEventListener("frame", ({ detail: { info } }) => {
      this.frame.value = info;
      this.revision.value = info?.position?.revision;
      this.seated.value = info?.seat !== undefined;
    });
    let pointer: Point = { x: 0, y: 0 };
    view.addEventListener("pointerdown", ({ x, y }) => (pointer = { x, y }));
    view.addEventListener("pointermove", ({ x, y, buttons }) => {
      if (this.tool.value === "measure" && buttons === 0) void this.measurement.hover({ x, y });
    });
    view.addEventListener("pick", ({ detail }) => this.#click(detail, pointer));
    view.addEventListener("press", ({ detail }) => {
      const { node, point } = detail.touch.hit ?? {};
      if (this.dragsSelection && point && node === this.selected.value)
        detail.claim(new NodeDrag(view, node, point));
    });
    effect(() => view.setAttribute("mode", this.flying.value ? "fly" : "orbit"));
    view.addEventListener("frame", () => this.#start(), { once: true });
  }

  get edits(): boolean {
    return this.session.may(v1.Role.CONTRIBUTOR) && !this.timeline.inThePast;
  }

  get reads(): boolean {
    return this.session.may(v1.Role.VIEWER);
  }

  /** A part moves only by its handles, since a drag that starts on one is mostly meant to orbit. */
  get dragsSelection(): boolean {
    return this.edits && this.tool.value === "select" && !splitName(this.selected.value).part;
  }

  chooseTool(tool: Tool): void {
    this.tool.value = tool;
    this.pin.value = undefined;
    this.measurement.points.value = [];
  }

  /** For this viewer alone. */
  overrideSelection(change: Override): void {
    this.choices.override(this.selected.value, change);
  }

  /** Such as "top". */
  lookFrom(side: string): void {
    this.presence?.follow(undefined);
    this.view.flyTo({ side });
  }

  commit(edit: Edit): Promise<void> {
    return this.remote.commit(edit).then(({ warnings }) => showWarnings(warnings));
  }

  undo(redo = false): void {
    const edit = (skip: boolean): Edit => (redo ? new Edit().redo(skip) : new Edit().undo(skip));
    const verb = redo ? "redo" : "undo";
    this.commit(edit(false)).catch((error: unknown) => {
      const reason = error instanceof ScenecastError ? error.reason : "";
      const skip = { label: "Skip it", run: () => attempt(this.commit(edit(true))) };
      if (reason === "UNDO_CONFLICT")
        notify({
          text: `Cannot ${verb} that, because someone has changed the same thing since.`,
          error: true,
          action: skip,
        });
      else if (reason === "NOTHING_TO_UNDO") notify({ text: `There is nothing to ${verb}.` });
      else report(error);
    });
  }

  deleteSelected(): void {
    const id = this.selected.value;
    if (!id) return;
    if (splitName(id).part) {
      notify({
        text: "A part cannot be deleted, only hidden. Click it again to select its model.",
      });
      return;
    }
    attempt(
      this.commit(new Edit().deleteSubtree(id)).then(() => {
        this.selected.value = "";
        notify({ text: `Deleted ${id}.`, action: { label: "Undo", run: () => this.undo() } });
      }),
    );
  }

  fit(): void {
    this.presence?.follow(undefined);
    attempt(this.view.fit(this.selected.value));
  }

  togglePanel(name: PanelName): void {
    this.panel.value = this.panel.value === name ? undefined : name;
  }

  toggleSound(): void {
    this.muted.value = !this.view.toggleAttribute("sound", this.muted.value);
  }

  /** A browser is silent until its user has done something, and a first press of the button must not mute that. */
  #noteSound(): void {
    this.sounds.value = true;
    if (!("userActivation" in navigator) || navigator.userActivation.hasBeenActive) return;
    this.muted.value = true;
    const acted = new AbortController();
    const unmute = (): void => {
      this.muted.value = !this.view.hasAttribute("sound");
      acted.abort();
    };
    for (const type of ["click", "keyup"]) addEventListener(type, unmute, { signal: acted.signal });
  }

  toggleGyro(): void {
    const on = !this.gyro.value;
    attempt(this.view.useGyro(on).then(() => (this.gyro.value = on)));
  }

  async savePicture(): Promise<void> {
    const { image, info } = await this.view.takeStill();
    const href = URL.createObjectURL(image);
    Object.assign(document.createElement("a"), {
      href,
      download: `${this.remote.name}-${info.position?.revision ?? 0n}.png`,
    }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  readonly addFiles = async (files: FileSet): Promise<void> => {
    const paths = await mainFilesOf(files);
    showWarnings(await importFiles(this.remote, files, paths, await this.#pointInTheMiddle()));
    notify({ text: `Added ${paths.join(", ")}.` });
  };

  /** A model lands on what is in the middle of the picture. */
  async #pointInTheMiddle(): Promise<number[] | undefined> {
    const box = this.view.getBoundingClientRect();
    const hit = await this.view
      .pick({ x: box.x + box.width / 2, y: box.y + box.height / 2 })
      .catch(() => undefined);
    return hit?.point && [hit.point.x, hit.point.y, hit.point.z];
  }

  #click({ hit, button, held }: v1.Touch, place: Point): void {
    // A tap on a body tosses it, unless the nodes are being looked at.
    if (button || (held && this.panel.value !== "nodes")) return;
    const name = nameOf(hit);
    if (this.tool.value === "measure") {
      attempt(this.measurement.click(place));
    } else if (this.tool.value === "note") {
      this.pin.value = name ? hit : undefined;
      this.panel.value = "notes";
    } else if (!this.timeline.inThePast) {
      // A second click on a part selects its model.
      this.selected.value = name === this.selected.value ? splitName(name).node : name;
    }
  }

  // All this waits for the first frame, so that it does not delay that.
  #start(): void {
    this.#showChoices();
    const { viewpoint, note } = addressed() ?? {};
    if (!this.reads) {
      // A visitor cannot read it, so the server applies it.
      if (viewpoint) this.choices.set({ savedViewpoint: viewpoint });
      return;
    }
    this.#join();
    this.#trackSelection();
    if (viewpoint) attempt(goTo(this, "viewpoint", viewpoint));
    if (note) attempt(goTo(this, "note", note).then(() => (this.panel.value = "notes")));
  }

  #showChoices(): void {
    const { choices } = this;
    // As text, so that it changes only when a selection does.
    const highlights = computed(() =>
      JSON.stringify([
        ...this.members.value.flatMap((member) =>
          (member.awareness?.selection ?? []).map((name) => [name, colorOf(member)]),
        ),
        [this.selected.value, HIGHLIGHT],
      ]),
    );
    let accepted = choices.chosen.peek();
    effect(() => {
      const chosen = choices.chosen.value;
      const nodes = { ...chosen.nodes };
      for (const [name, highlight] of JSON.parse(highlights.value) as [string, string][])
        if (name) nodes[name] = { ...choices.of(name), highlight };
      this.view.override({ ...chosen, nodes, showNotes: this.reads, ignoreMissing: true }).then(
        () => (accepted = chosen),
        (error: unknown) => {
          if (this.connection.peek().state === "ended") return;
          report(error);
          if (choices.chosen.peek() === chosen) choices.chosen.value = accepted;
        },
      );
    });
  }

  /** Keeps `subject` current, and clears a selection that is gone. */
  #trackSelection(): void {
    const read = latest(async (name: string, explode?: number) => {
      const subject = await readMovable(this.remote, name, explode).catch((error: unknown) => {
        const gone = error instanceof ScenecastError && error.code === Code.NotFound;
        if (gone && this.selected.peek() === name) this.selected.value = "";
        return undefined;
      });
      if (this.selected.peek() === name) this.subject.value = subject;
      await new Promise((resolve) => setTimeout(resolve, this.tool.peek() === "select" ? 500 : 30));
    });
    effect(() => {
      const name = this.selected.value;
      if (name !== this.subject.peek()?.name) this.subject.value = undefined;
      if (name && this.revision.value !== undefined)
        void read(name, this.choices.of(splitName(name).node).explode);
    });
  }

  #join(): void {
    const clients = (members: v1.Member[]): string => members.map(({ client }) => client).join();
    const presence = (this.presence = new ViewPresence(this.view, () => {
      const { others, following } = presence;
      this.members.value = others;
      this.following.value = following;
      if (clients(others) !== clients(this.others.peek())) this.others.value = others;
    }));
    effect(() => {
      presence.selection = this.selected.value ? [this.selected.value] : [];
    });
  }
}
