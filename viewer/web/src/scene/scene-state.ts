// What the parts of a scene's page share, and what they can do.
import { effect, signal } from "@preact/signals";
import {
  type ConnectionDetail,
  Edit,
  type FileSet,
  rayThrough,
  type RemoteScene,
  ScenecastError,
  v1,
} from "scenecast";
import { attempt, notify, report } from "../components/notices.js";
import { importFiles, mainFilesOf, showWarnings } from "../importing.js";
import type { Session } from "../session.js";
import { NodeDrag } from "./node-drag.js";

export type PanelName = "nodes" | "checkpoints" | "people";

const HIGHLIGHT = "#ffa020";

export class SceneState {
  readonly view = document.createElement("scenecast-view");
  readonly remote: RemoteScene;
  readonly connection = signal<ConnectionDetail>({ state: "connecting", message: "" });
  readonly revision = signal<bigint | undefined>(undefined);
  /** An application has this viewer's camera and keys. */
  readonly seated = signal(false);
  /** A node's ID, or empty. */
  readonly selected = signal("");
  readonly others = signal<v1.Member[]>([]);
  readonly flying = signal(false);
  readonly gyro = signal(false);
  readonly panel = signal<PanelName | undefined>(undefined);
  readonly dialog = signal<"help" | "share" | undefined>(undefined);

  constructor(
    readonly session: Session,
    name: string,
  ) {
    const { view } = this;
    this.remote = session.client.scene(name);
    view.client = session.client;
    view.setAttribute("scene", name);
    view.addEventListener("connection", ({ detail }) => (this.connection.value = detail));
    view.addEventListener("refusal", ({ detail }) => report(detail));
    view.addEventListener("frame", ({ detail: { info } }) => {
      this.revision.value = info?.position?.revision;
      this.seated.value = info?.seat !== undefined;
    });
    view.addEventListener("pick", ({ detail }) => {
      // A tap on a body tosses it, unless the nodes are being looked at.
      if (!detail.button && (!detail.held || this.panel.value === "nodes"))
        this.selected.value = detail.hit?.node ?? "";
    });
    view.addEventListener("press", ({ detail }) => {
      const { node, point } = detail.touch.hit ?? {};
      if (this.edits && node && point && node === this.selected.value)
        detail.claim(new NodeDrag(view, node, point));
    });
    effect(() => view.setAttribute("mode", this.flying.value ? "fly" : "orbit"));
    view.addEventListener("frame", () => this.#start(), { once: true });
  }

  get edits(): boolean {
    return this.session.may(v1.Role.CONTRIBUTOR);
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
    attempt(
      this.commit(new Edit().deleteSubtree(id)).then(() => {
        this.selected.value = "";
        notify({ text: `Deleted ${id}.`, action: { label: "Undo", run: () => this.undo() } });
      }),
    );
  }

  fit(): void {
    attempt(this.view.fit(this.selected.value));
  }

  togglePanel(name: PanelName): void {
    this.panel.value = this.panel.value === name ? undefined : name;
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

  // All this waits for the first frame, so that it does not delay that.
  #start(): void {
    let highlighted = "";
    effect(() => {
      const id = this.selected.value;
      if (id === highlighted) return;
      highlighted = id;
      this.view.override({ nodes: id ? { [id]: { highlight: HIGHLIGHT } } : {} }).catch(() => {
        // It has been deleted.
        if (this.selected.value === id) this.selected.value = "";
      });
    });
    if (this.session.may(v1.Role.VIEWER)) this.#join();
  }

  #join(): void {
    const presence = this.remote.join((others) => {
      const here = others.filter(({ attending }) => attending);
      // The roster comes again whenever a camera moves.
      const names = (members: v1.Member[]): string => members.map(({ client }) => client).join();
      if (names(here) !== names(this.others.peek())) this.others.value = here;
    });
    addEventListener("pagehide", () => presence.leave());
    let told = "";
    const tellCamera = (): void => {
      const info = this.view.frame?.info;
      if (!info || told === info.worldFromCamera.join()) return;
      told = info.worldFromCamera.join();
      const { origin, direction } = rayThrough(info, { x: info.width / 2, y: info.height / 2 });
      presence.setCamera({
        position: [origin.x, origin.y, origin.z],
        basis: {
          forward: [direction.x, direction.y, direction.z],
          up: info.worldFromCamera.slice(4, 7),
        },
      });
    };
    tellCamera();
    setInterval(tellCamera, 200);
  }
}
