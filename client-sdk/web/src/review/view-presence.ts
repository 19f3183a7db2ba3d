// Shares a view's camera, pointer and selection with the others in its scene, and follows theirs.
import type { Hit, Member } from "../../gen/index.js";
import type { ScenecastView } from "../element/scenecast-view.js";
import type { Presence } from "../presence.js";
import { listOf } from "../vectors.js";
import { type Point, rayThrough } from "../view/projection.js";

const PERIOD_MILLISECONDS = 100;

/** It needs the viewer role. A view's overrides stay private. */
export class ViewPresence {
  /** Those who are here, each with the `awareness` that they last sent. */
  others: Member[] = [];
  /** The nodes and parts that others see as selected here. */
  selection: string[] = [];
  readonly #presence: Presence;
  readonly #leaving = new AbortController();
  #following: bigint | undefined;
  #followedPose = "";
  /** In the window, if it has moved since it was last picked at. */
  #pointer: Point | undefined;
  #pointedAt: Hit["point"];
  #told = "";

  /** `onChange` is called when `others` or `following` has changed. */
  constructor(
    private readonly view: ScenecastView,
    private readonly onChange: () => void = () => undefined,
  ) {
    const { signal } = this.#leaving;
    this.#presence = view.remote.join((others) => {
      this.others = others.filter(({ attending }) => attending);
      this.follow(this.#following);
    });
    view.addEventListener("pointermove", ({ x, y }) => (this.#pointer = { x, y }), { signal });
    view.addEventListener("pointerleave", () => (this.#pointer = this.#pointedAt = undefined), {
      signal,
    });
    view.addEventListener("steer", () => this.#following !== undefined && this.follow(undefined), {
      signal,
    });
    addEventListener("pagehide", () => this.leave(), { signal });
    void this.#run();
  }

  /** The `client` of the member whose camera the view follows. */
  get following(): bigint | undefined {
    return this.#following;
  }

  /** It ends when that member leaves, or the user moves the camera. */
  follow(client: bigint | undefined): void {
    const member = this.others.find((other) => other.client === client);
    const pose = member?.awareness?.pose;
    const text = member ? JSON.stringify(pose ?? null) : "";
    this.#following = member?.client;
    if (member && text !== this.#followedPose) {
      if (pose) this.view.flyToPose(pose, (2 * PERIOD_MILLISECONDS) / 1000);
      else this.view.resetCamera();
    }
    this.#followedPose = text;
    this.onChange();
  }

  leave(): void {
    this.#leaving.abort();
    this.#presence.leave();
  }

  async #run(): Promise<void> {
    while (!this.#leaving.signal.aborted) {
      await this.#findPointer();
      this.#tell();
      await new Promise((resolve) => setTimeout(resolve, PERIOD_MILLISECONDS));
    }
  }

  async #findPointer(): Promise<void> {
    const pointer = this.#pointer;
    // A pick costs the server a little, so none is made for nobody.
    if (!pointer || this.others.length === 0) return;
    const hit = await this.view.pick(pointer).catch(() => undefined);
    if (this.#pointer) this.#pointedAt = hit?.point;
    if (this.#pointer === pointer) this.#pointer = undefined;
  }

  #tell(): void {
    const info = this.view.frame?.info;
    const awareness = {
      pose: info?.controller,
      pointer: this.#pointedAt,
      selection: this.selection,
    };
    const text = JSON.stringify([info?.worldFromCamera, awareness]);
    if (!info || text === this.#told) return;
    this.#told = text;
    const { origin, direction } = rayThrough(info, { x: info.width / 2, y: info.height / 2 });
    this.#presence.setCamera({
      position: listOf(origin),
      basis: { forward: listOf(direction), up: info.worldFromCamera.slice(4, 7) },
    });
    this.#presence.setAwareness(awareness);
  }
}
