// Plays a view on a canvas, and keeps the view's shot in step with its size, camera and overrides.
import { create } from "@bufbuild/protobuf";
import * as v1 from "../../gen/index.js";
import type { Connection } from "../connection.js";
import { Code, hasCode, hasReason, ScenecastError } from "../errors.js";
import { fromShorthand } from "../json/reader.js";
import type { Shorthand } from "../json/shorthand.js";
import { Backoff } from "../transport/retry.js";
import { methods } from "../transport/transport.js";
import { Camera } from "./camera.js";
import { Decoder, decodesVideo, type Picture } from "./decoder.js";
import type { Point } from "./projection.js";
import { playsSound, Speaker } from "./speaker.js";
import { type Packet, type ViewChange, ViewStream } from "./view-stream.js";

/** What one view shows differently from the scene. Nobody else sees it. */
export type Overrides = Omit<Shorthand<v1.Shot>, "width" | "height" | "pixelRatio" | "controller">;

/** What one view hears differently from the scene, by the name of the bus. */
export type BusOverrides = NonNullable<Shorthand<v1.AudioSettings>["buses"]>;

export interface Viewport {
  /** In the screen's own pixels. */
  width: number;
  height: number;
  density: number;
  visible: boolean;
}

export interface PlayerOptions {
  /** Default the best that the browser decodes. */
  codec: v1.Codec | undefined;
  exact: boolean;
  replica: number;
  /** The ID of a saved viewpoint to start from, or empty. */
  viewpoint: string;
  /** The moment to open at. Default the present. */
  moment: v1.Moment | undefined;
}

export interface PlayerListener {
  painted(frame: v1.Frame): void;
  /** The first sound has come, since the sound was turned on. */
  sounded(): void;
  touched(touch: v1.Touch): void;
  refused(error: unknown): void;
  broke(error: unknown): void;
  ended(error: unknown): void;
}

function includes(shown: v1.Position, wanted: v1.Position): boolean {
  return shown.revision >= wanted.revision && shown.tick >= wanted.tick;
}

export class Player {
  /** The one on the screen, without its bytes. */
  frame: v1.Frame | undefined;
  /** Milliseconds from the latest update to its picture. */
  latency: number | undefined;
  readonly camera = new Camera({
    info: () => this.frame?.info,
    pick: (pixel) => this.pick(pixel),
    reshoot: () => this.#reshoot(),
    steer: (input) => this.#change({ input }),
  });
  readonly #closing = new AbortController();
  readonly #started: Promise<ViewStream>;
  #stream: ViewStream | undefined;
  #decoder: Decoder | undefined;
  /** Undefined while the sound is off. */
  #speaker: Speaker | undefined;
  #sounded = false;
  #audio = create(v1.AudioSettingsSchema);
  #longestSide = Infinity;
  #wanted = create(v1.ShotSchema);
  #accepted = this.#wanted;
  #updatedAt = -Infinity;
  #awaited: {
    position: v1.Position;
    asked: boolean;
    resolve(frame: v1.Frame): void;
    reject(error: unknown): void;
  }[] = [];
  #failure: Error | undefined;
  /** Calls that wait for a picture. They keep a view that nobody sees from pausing. */
  #waiters = 0;

  constructor(
    connection: Connection,
    private readonly canvas: HTMLCanvasElement,
    private viewport: Viewport,
    private readonly options: PlayerOptions,
    private readonly listener: PlayerListener,
  ) {
    this.#started = this.#start(connection);
    this.#started.catch((error: unknown) => this.#end(error));
  }

  /** The shot as it is on the screen, at the camera's present pose. */
  get shot(): v1.Shot {
    const start = this.camera.controller && this.frame?.info?.controller;
    return {
      ...this.#shotWith(this.#wanted),
      controller: start && create(v1.ControllerSchema, { start }),
    };
  }

  setViewport(viewport: Viewport): void {
    const before = this.viewport;
    this.viewport = viewport;
    if (
      viewport.width !== before.width ||
      viewport.height !== before.height ||
      viewport.density !== before.density
    )
      this.#reshoot();
    if (viewport.visible !== before.visible) this.#change({ stream: this.#settings() });
  }

  /** Resolves once they show. If the server refuses them, the view goes on as it was. */
  async override(overrides: Overrides): Promise<void> {
    const wanted = fromShorthand(v1.ShotSchema, overrides);
    const stream = await this.#started;
    this.#wanted = wanted;
    try {
      await this.#unpaused(() => stream.update({ shot: this.#shotWith(wanted) }));
      this.#accepted = wanted;
    } catch (error) {
      if (this.#wanted === wanted) this.#wanted = this.#accepted;
      throw error;
    }
  }

  setSound(on: boolean): void {
    if ((on && playsSound() && !this.#failure) === (this.#speaker !== undefined)) return;
    this.#speaker?.close();
    this.#speaker = on ? new Speaker() : undefined;
    this.#sounded = false;
    if (this.#stream) this.#change({ stream: this.#settings() });
  }

  /** If the server refuses them, the view goes on as it was. */
  async overrideBuses(buses: BusOverrides): Promise<void> {
    const audio = fromShorthand(v1.AudioSettingsSchema, { buses });
    const stream = await this.#started;
    const before = this.#audio;
    this.#audio = audio;
    try {
      await this.#unpaused(() => stream.update({ stream: this.#settings() }));
    } catch (error) {
      if (this.#audio === audio) this.#audio = before;
      throw error;
    }
  }

  get moment(): v1.Moment | undefined {
    return this.#stream ? this.#stream.moment : this.options.moment;
  }

  async seek(moment: v1.Moment | undefined): Promise<void> {
    const stream = await this.#started;
    await this.#unpaused(() => stream.seek(moment));
  }

  /** Resolves with the first frame on the screen that includes the position. */
  waitFor(position: v1.Position): Promise<v1.Frame> {
    return this.#unpaused(
      () =>
        new Promise((resolve, reject) => {
          this.#awaited.push({ position, asked: false, resolve, reject });
          this.#settle();
        }),
    );
  }

  async pick(pixel: Point, snapPixels?: number): Promise<v1.Hit> {
    return (await this.#started).pick({ x: pixel.x, y: pixel.y }, snapPixels);
  }

  async pose(): Promise<v1.ControllerPose | undefined> {
    const stream = await this.#started;
    if (!this.frame?.info?.controller) {
      await this.camera.hold();
      await this.#unpaused(() => stream.update({}));
    }
    return this.frame?.info?.controller;
  }

  /** False if it was dropped. */
  send(input: v1.Input): boolean {
    return this.#stream?.send(input) ?? false;
  }

  close(): void {
    this.#closing.abort(new ScenecastError(Code.Cancelled, "the view has closed"));
    this.#end(this.#closing.signal.reason);
  }

  async #start(connection: Connection): Promise<ViewStream> {
    const { signal } = this.#closing;
    const attempt = (): Promise<v1.ServerInfo> =>
      // As a call about the scene, so that the view can use its socket.
      connection.transport
        .attempt(methods.getServerInfo, {}, connection.options(signal))
        .catch((error: unknown) => {
          if (hasCode(error, Code.Unavailable)) this.listener.broke(error);
          throw error;
        });
    const [info, video] = await Promise.all([
      new Backoff(Infinity).retry(attempt, signal),
      decodesVideo(),
    ]);
    signal.throwIfAborted();
    this.#longestSide = Number(info.limits.max_video_side ?? Infinity);
    const decoder = (this.#decoder = new Decoder(video, {
      decoded: ({ frame }) => this.#holdOf(frame),
      show: (picture, packet) => this.#paint(picture, packet),
      restart: () => this.#change({ stream: this.#settings(), keyframe: true }),
    }));
    const { author: name, key: clientKey } = connection.identity;
    const open = create(v1.OpenViewSchema, {
      scene: connection.scene,
      name,
      clientKey,
      shot: this.#shotWith(this.#wanted),
      stream: this.#settings(),
      moment: this.options.moment,
    });
    return (this.#stream = new ViewStream(connection, open, this.options.replica, {
      packet: (packet) => decoder.decode(packet),
      audio: (packet) => this.#play(packet),
      touched: (touch) => this.listener.touched(touch),
      refusedInput: (error) => this.listener.refused(error),
      broke: (error) => {
        if (hasCode(error, Code.Unavailable)) this.listener.broke(error);
      },
      ended: (error) => this.#end(error),
    }));
  }

  async #unpaused<T>(wait: () => Promise<T>): Promise<T> {
    if (this.#waiters++ === 0 && !this.viewport.visible) this.#change({ stream: this.#settings() });
    try {
      return await wait();
    } finally {
      if (--this.#waiters === 0 && !this.viewport.visible)
        this.#change({ stream: this.#settings() });
    }
  }

  #end(error: unknown): void {
    if (this.#failure) return;
    this.#failure = error as Error;
    this.#stream?.close();
    this.#decoder?.close();
    this.#speaker?.close();
    this.#speaker = undefined;
    this.#settle();
    if (!this.#closing.signal.aborted) this.listener.ended(error);
  }

  #settings(): v1.StreamSettings {
    const { codec, exact } = this.options;
    return create(v1.StreamSettingsSchema, {
      codecs: codec === undefined ? this.#decoder?.codecs : [codec],
      exact,
      paused: !this.viewport.visible && this.#waiters === 0,
      audio: this.#speaker && this.#audio,
    });
  }

  #shotWith(overrides: v1.Shot): v1.Shot {
    const { width, height, density } = this.viewport;
    const scale = Math.min(1, this.#longestSide / Math.max(width, height));
    return {
      ...overrides,
      width: Math.max(1, Math.round(width * scale)),
      height: Math.max(1, Math.round(height * scale)),
      pixelRatio: Math.min(Math.max(density * scale, 0.125), 8),
      controller: this.camera.controller,
      savedViewpoint: overrides.savedViewpoint || this.options.viewpoint,
    };
  }

  #reshoot(): void {
    this.#change({ shot: this.#shotWith(this.#wanted) });
  }

  #change(change: ViewChange): void {
    const sentAt = (this.#updatedAt = performance.now());
    const timed = this.viewport.visible && !change.shot && !change.stream;
    this.#stream?.update(change).then(
      () => {
        if (timed && this.viewport.visible) this.latency = performance.now() - sentAt;
      },
      (error: unknown) => {
        if (this.#failure) return;
        if (error instanceof ScenecastError && error.field.startsWith("shot.controller"))
          this.camera.dropLimits();
        // The overrides name something that has been deleted since, which must not freeze the size and the camera.
        const outdated = hasCode(error, Code.NotFound) || hasReason(error, "MISSING_COMPONENT");
        if (change.shot && outdated) this.#stream?.reopen(this.#shotWith(this.#accepted));
        else this.listener.refused(error);
      },
    );
  }

  /** A browser's sound can be slower than its picture. The picture then waits, unless a call waits for it. */
  #holdOf(frame: v1.Frame): number {
    const seconds = this.#speaker?.noteFrame(frame) ?? 0;
    return this.#waiters > 0 ? 0 : 1000 * seconds;
  }

  #play(packet: v1.AudioPacket): void {
    if (!this.#speaker) return;
    this.#speaker.take(packet);
    if (!this.#sounded) this.listener.sounded();
    this.#sounded = true;
  }

  #paint(picture: Picture, packet: Packet): void {
    const { frame } = packet;
    const { width = 1, height = 1, position } = frame.info ?? {};
    if (this.canvas.width !== width) this.canvas.width = width;
    if (this.canvas.height !== height) this.canvas.height = height;
    // Drawn at its own size, so the padding of an odd size falls outside the canvas.
    const context = this.canvas.getContext("2d", { alpha: false });
    if (picture instanceof ImageData) context?.putImageData(picture, 0, 0);
    else context?.drawImage(picture, 0, 0);
    const edited = position?.revision !== this.frame?.info?.position?.revision;
    this.frame = { ...frame, data: new Uint8Array() };
    packet.done();
    // While others change the scene, an empty update now and then keeps the latency current.
    if (edited && performance.now() - this.#updatedAt > 2000) this.#change({});
    this.listener.painted(this.frame);
    this.#settle();
  }

  #settle(): void {
    const { frame } = this;
    const shown = frame?.info?.position;
    this.#awaited = this.#awaited.filter((waiting) => {
      const { position } = waiting;
      if (this.#failure) {
        waiting.reject(this.#failure);
        return false;
      }
      if (!frame || !shown) return true;
      const sameEpoch = position.epoch === 0n || position.epoch === shown.epoch;
      if (sameEpoch && includes(shown, position)) {
        waiting.resolve(frame);
        return false;
      }
      // An edit brings its frame unasked. The tick of a realtime clock does not, and only the server knows the epoch.
      if (!waiting.asked && (!sameEpoch || shown.revision >= position.revision)) {
        waiting.asked = true;
        this.#stream?.update({ minPosition: position }).catch((error: unknown) => {
          this.#awaited = this.#awaited.filter((other) => other !== waiting);
          waiting.reject(error);
        });
      }
      return true;
    });
  }
}
