import { create } from "@bufbuild/protobuf";
import * as v1 from "../../gen/index.js";
import type { Client } from "../client.js";
import { Code, hasCode, hasReason, ScenecastError, sentenceOf } from "../errors.js";
import { fromShorthand } from "../json/reader.js";
import type { Shorthand } from "../json/shorthand.js";
import { type MomentLike, momentOf } from "../moment.js";
import type { RemoteScene } from "../remote-scene.js";
import type { Still, StillOptions } from "../still.js";
import { flightSeconds, flightTo } from "../view/camera.js";
import { type BusOverrides, type Overrides, Player } from "../view/player.js";
import type { Point } from "../view/projection.js";
import type { PointerClaim } from "../view/steering.js";
import { ATTRIBUTES, settingsOf } from "./attributes.js";
import { Controls, type InputKind } from "./controls.js";
import type { ConnectionDetail, ScenecastViewEvents } from "./events.js";
import { buildShadow } from "./shadow.js";
import { followViewport, viewportOf } from "./viewport.js";

// A program that renders pages on a server can import this too.
const Base =
  (globalThis as Partial<typeof globalThis>).HTMLElement ??
  (Object as unknown as typeof HTMLElement);

type AllEvents = ScenecastViewEvents & HTMLElementEventMap;

interface Session {
  remote: RemoteScene;
  player: Player;
  controls: Controls;
  closing: AbortController;
}

/** `<scenecast-view scene="NAME">` shows a live view of a scene. docs/guides/web-sdk.md has its attributes. */
export class ScenecastView extends Base {
  static readonly observedAttributes = ATTRIBUTES;

  readonly #shadow = buildShadow(this);
  #givenClient: Client | undefined;
  #session: Session | undefined;
  #outdated = false;
  #gyro: AbortController | undefined;

  /** A client to use in place of the attributes `server`, `token` and `name`. */
  get client(): Client | undefined {
    return this.#givenClient;
  }

  set client(client: Client | undefined) {
    if (client !== this.#givenClient) this.#restartSoon();
    this.#givenClient = client;
  }

  /** The scene that it shows, for commits, watches and uploads. */
  get remote(): RemoteScene {
    return this.#current().remote;
  }

  /** The frame on the screen, without its bytes. */
  get frame(): v1.Frame | undefined {
    return this.#session?.player.frame;
  }

  /** Milliseconds from the latest input or update to its picture. */
  get latency(): number | undefined {
    return this.#session?.player.latency;
  }

  /** Resolves once the picture includes the position of a commit or a watch event. */
  async waitFor(position: v1.Position | undefined): Promise<v1.Frame> {
    return this.#current().player.waitFor(position ?? create(v1.PositionSchema));
  }

  /** Shows the scene as it was at a moment, or with none as it is now, from the same camera. It resolves once that is on the screen. */
  async seek(moment?: MomentLike): Promise<void> {
    await this.#current().player.seek(momentOf(moment));
  }

  /** Replaces what this view alone shows differently, and resolves once that is on the screen. */
  async override(overrides: Overrides): Promise<void> {
    await this.#current().player.override(overrides);
  }

  /** Replaces what this view alone hears differently, such as `{master: {lowpass: 800}}`. */
  async overrideBuses(buses: BusOverrides): Promise<void> {
    await this.#current().player.overrideBuses(buses);
  }

  /** What the picture shows at a place in the window, such as an event's `clientX` and `clientY`. It snaps to a vertex or an edge within `snap` CSS pixels. */
  async pick(client: Point, { snap }: { snap?: number } = {}): Promise<v1.Hit> {
    const { player } = this.#current();
    const snapPixels = snap
      ? Math.min(Math.max(snap * (player.shot.pixelRatio ?? 1), 1), 64)
      : undefined;
    return player.pick(this.pixelAt(client), snapPixels);
  }

  /** The frame's pixel at a place in the window. */
  pixelAt(client: Point): Point {
    return this.#current().controls.pixelAt(client);
  }

  /** A still from this view's camera, with its overrides. Default the view's size. With only one side, it keeps the view's shape. */
  async takeStill({
    width,
    height,
    ...options
  }: Omit<StillOptions, "shot"> & { width?: number; height?: number } = {}): Promise<Still> {
    const { remote, player } = this.#current();
    const { shot } = player;
    const scale = height === undefined ? (width ?? shot.width) / shot.width : height / shot.height;
    const size = {
      width: width ?? Math.round(shot.width * scale),
      height: height ?? Math.round(shot.height * scale),
    };
    const pixelRatio = Math.min(Math.max((shot.pixelRatio ?? 1) * scale, 0.125), 8);
    return remote.render({
      moment: player.moment,
      ...options,
      shot: { ...shot, ...size, pixelRatio },
    });
  }

  /** Flies to where all of a node or a part shows, or all of the scene. A link, which cannot ask for bounds, returns to the scene's camera. */
  async fit(node = ""): Promise<void> {
    const { remote, player } = this.#current();
    try {
      player.camera.fit(await remote.bounds(node, { shot: player.shot, moment: player.moment }));
    } catch (error) {
      if (!hasCode(error, Code.PermissionDenied)) throw error;
      player.camera.reset();
    }
  }

  /** Such as `{side: "top"}`. By default the flight is short. */
  flyTo(flight: Shorthand<v1.FlyTo> | v1.FlyTo): void {
    const flyTo = { seconds: flightSeconds(), ...fromShorthand(v1.FlyToSchema, flight) };
    this.#current().player.camera.steer(create(v1.CameraInputSchema, { flyTo }));
  }

  /** Flies to a pose, such as a saved viewpoint's. */
  flyToPose(pose: v1.ControllerPose, seconds = flightSeconds()): void {
    this.flyTo(flightTo(pose, seconds));
  }

  /** The camera's pose, to save in a viewpoint. The view then no longer follows the scene's camera. */
  async pose(): Promise<v1.ControllerPose | undefined> {
    return this.#current().player.pose();
  }

  /** Holds the camera to limits such as `{maxPitchDegrees: 0}`, in place of earlier ones, and returns to the scene's camera. */
  limitCamera(limits: Shorthand<v1.Controller>): void {
    this.#current().player.camera.limit(fromShorthand(v1.ControllerSchema, limits));
  }

  /** Returns to the scene's camera. */
  resetCamera(): void {
    this.#current().player.camera.reset();
  }

  /** Sends an input as if a device had, as for buttons and sticks of your own on the screen. */
  sendInput(input: InputKind): void {
    this.#session?.controls.send(input);
  }

  /** Turning the device then turns the camera. Call it during a tap. */
  async useGyro(on: boolean): Promise<void> {
    this.#gyro?.abort();
    this.#gyro = new AbortController();
    if (on) await this.#current().controls.useGyro(this.#gyro.signal);
  }

  connectedCallback(): void {
    this.#restartSoon();
  }

  disconnectedCallback(): void {
    this.#stop();
  }

  attributeChangedCallback(name: string, before: string | null, after: string | null): void {
    if (name === "mode") this.#applyMode();
    else if (name === "sound") this.#session?.player.setSound(after !== null);
    else if (before !== after) this.#restartSoon();
  }

  // Several attributes often change together.
  #restartSoon(): void {
    this.#outdated = true;
    queueMicrotask(() => this.#restartIfOutdated());
  }

  #restartIfOutdated(): void {
    if (!this.#outdated || !this.isConnected) return;
    this.#outdated = false;
    this.#stop();
    this.removeAttribute("data-revision");
    try {
      this.#session = this.#start();
      this.#applyMode();
      this.#setState({ state: "connecting", message: "Connecting…" });
    } catch (error) {
      this.#setState({ state: "ended", error, message: sentenceOf(error) });
    }
  }

  #current(): Session {
    this.#restartIfOutdated();
    if (this.#session) return this.#session;
    throw new ScenecastError(
      Code.FailedPrecondition,
      this.#shadow.message.textContent || "the view is not in a page",
    );
  }

  #stop(): void {
    this.#gyro?.abort();
    this.#session?.closing.abort();
    this.#session?.player.close();
    this.#session = undefined;
  }

  #start(): Session {
    const { remote, mostDensity, limits, ...options } = settingsOf(this, this.#givenClient);
    const closing = new AbortController();
    const player = new Player(
      remote.connection,
      this.#shadow.canvas,
      viewportOf(this, mostDensity),
      options,
      {
        painted: (frame) => {
          this.setAttribute("data-revision", String(frame.info?.position?.revision ?? 0));
          if (frame.info?.seat) player.camera.reset();
          this.#setState({ state: "live", message: "" });
          this.#emit("frame", frame);
        },
        sounded: () => this.#emit("sound", null),
        touched: (touch) => {
          controls.steering.answer(touch);
          controls.flush();
        },
        refused: (error) => this.#emit("refusal", error),
        broke: (error) => {
          controls.steering.reset();
          const message = player.frame
            ? "The connection to the server is lost. Trying again…"
            : `${sentenceOf(error)} Trying again…`;
          this.#setState({ state: "reconnecting", error, message });
        },
        ended: (error) => {
          const gone = player.frame && hasReason(error, "SCENE_NOT_FOUND");
          this.#setState({
            state: "ended",
            error,
            message: gone ? `The scene "${remote.name}" has been deleted.` : sentenceOf(error),
          });
        },
      },
    );
    player.camera.limit(limits);
    player.setSound(this.hasAttribute("sound"));
    const controls = new Controls(
      this,
      player,
      {
        pressed: (touch, pixel) => {
          let claimed: PointerClaim | undefined;
          this.#emit("press", { touch, pixel, claim: (claim) => (claimed = claim) });
          return claimed;
        },
        clicked: (touch) => this.#emit("pick", touch),
        steered: (input) => this.#emit("steer", input),
      },
      closing.signal,
    );
    followViewport(this, mostDensity, (viewport) => player.setViewport(viewport), closing.signal);
    const interactive = !this.hasAttribute("no-input");
    if (interactive) controls.listen();
    if (interactive && !this.hasAttribute("tabindex")) this.tabIndex = 0;
    if (!this.hasAttribute("role")) this.setAttribute("role", interactive ? "application" : "img");
    if (!this.hasAttribute("aria-label"))
      this.setAttribute(
        "aria-label",
        interactive ? "3D view. Arrow keys turn it, and plus and minus zoom." : "3D view",
      );
    return { remote, player, controls, closing };
  }

  #applyMode(): void {
    if (!this.#session) return;
    const flying = this.getAttribute("mode") === "fly";
    this.#session.player.camera.flying = flying;
    this.#session.controls.steering.flying = flying;
  }

  #setState(detail: ConnectionDetail): void {
    if (
      this.getAttribute("data-state") === detail.state &&
      this.#shadow.message.textContent === detail.message
    )
      return;
    this.setAttribute("data-state", detail.state);
    this.#shadow.message.textContent = detail.message;
    this.#emit("connection", detail);
  }

  #emit<K extends keyof ScenecastViewEvents>(
    type: K,
    detail: ScenecastViewEvents[K]["detail"],
  ): void {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  override addEventListener<K extends keyof AllEvents>(
    type: K,
    listener: (event: AllEvents[K]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  override addEventListener(
    type: string,
    listener: EventListenerOrEventListenerObject,
    options?: boolean | AddEventListenerOptions,
  ): void;
  override addEventListener(
    type: string,
    listener: EventListenerOrEventListenerObject,
    options?: boolean | AddEventListenerOptions,
  ): void {
    super.addEventListener(type, listener, options);
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "scenecast-view": ScenecastView;
  }
}
