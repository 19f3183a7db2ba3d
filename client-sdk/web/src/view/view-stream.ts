// One live view, as encoded frames. It opens again as it was after a broken connection.
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import * as v1 from "../../gen/index.js";
import type { Connection } from "../connection.js";
import { Code, errorFrom, hasCode, ScenecastError } from "../errors.js";
import type { Call } from "../transport/call.js";
import { concatenated } from "../transport/fragments.js";
import { Backoff } from "../transport/retry.js";
import { methods } from "../transport/transport.js";

type ViewCall = Call<typeof v1.ViewRequestSchema, typeof v1.ViewEventSchema>;
export type ViewChange = Partial<
  Pick<v1.ViewUpdate, "shot" | "stream" | "minPosition" | "keyframe" | "input">
>;

export interface Packet {
  frame: v1.Frame;
  /** Lets the server make another frame before this one is done. */
  askForNext(): void;
  /** Call it once the frame is shown or dropped, so that the server makes another. */
  done(): void;
}

export interface ViewListener {
  packet(packet: Packet): void;
  audio(packet: v1.AudioPacket): void;
  touched(touch: v1.Touch): void;
  refusedInput(error: ScenecastError): void;
  /** It is trying to come back. */
  broke(error: unknown): void;
  ended(error: unknown): void;
}

interface Promised<T> {
  resolve(value: T): void;
  reject(error: unknown): void;
}

const SEEK = new ScenecastError(Code.Cancelled, "the view is opening at another moment");
// A paused view confirms none.
const MOST_UNCONFIRMED = 256;

function forgotten(): ScenecastError {
  return new ScenecastError(Code.FailedPrecondition, "the view has no frame to pick in", {
    reason: "FRAME_FORGOTTEN",
  });
}

export class ViewStream {
  readonly #closing = new AbortController();
  #call: ViewCall | undefined;
  /** The number of this call's frame that was last shown, or 0. */
  #shown = 0n;
  #sequence = 0n;
  #unconfirmed: (Promised<undefined> & { update: v1.ViewUpdate })[] = [];
  readonly #picks = new Map<bigint, Promised<v1.Hit>>();
  #pickCount = 0n;
  #failure: unknown;
  /** A change of moment that no frame has shown yet. */
  #seeking: (Promised<undefined> & { from: v1.Moment | undefined }) | undefined;

  /** It keeps `open` up to date with the updates that the server has taken. */
  constructor(
    private readonly connection: Connection,
    private readonly open: v1.OpenView,
    private readonly replica: number,
    private readonly listener: ViewListener,
  ) {
    this.#run().catch((error: unknown) => {
      this.#failure = error;
      for (const waiting of this.#unconfirmed.splice(0)) waiting.reject(error);
      this.#seeking?.reject(error);
      if (!this.#closing.signal.aborted) listener.ended(error);
    });
  }

  /** Resolves once a frame that includes it has been shown. */
  async update(change: ViewChange): Promise<void> {
    if (this.#failure instanceof Error) throw this.#failure;
    const update = create(v1.ViewUpdateSchema, { ...change, inputSequence: ++this.#sequence });
    this.#call?.send({ kind: { case: "update", value: update } });
    if (this.#unconfirmed.length === MOST_UNCONFIRMED) this.#confirmOldest();
    await new Promise<undefined>((resolve, reject) =>
      this.#unconfirmed.push({ update, resolve, reject }),
    );
  }

  /** Starts again with a shot that may name what the scene no longer has. */
  reopen(shot: v1.Shot): void {
    this.open.shot = shot;
    if (!shot.controller) delete this.open.controllerPose;
    this.#call?.cancel(new ScenecastError(Code.Unavailable, "the view is opening again"));
  }

  /** Opens again at a moment, or at the present, and resolves once that shows. If it cannot, it goes back. */
  async seek(moment: v1.Moment | undefined): Promise<void> {
    if (this.#failure instanceof Error) throw this.#failure;
    const from = this.#seeking ? this.#seeking.from : this.open.moment;
    this.#seeking?.resolve(undefined);
    this.open.moment = moment;
    this.#call?.cancel(SEEK);
    this.#call = undefined;
    await new Promise<undefined>((resolve, reject) => (this.#seeking = { from, resolve, reject }));
  }

  /** Undefined for the present. */
  get moment(): v1.Moment | undefined {
    return this.open.moment;
  }

  /** False if it was dropped, as it is while the view reconnects. A pointer is given the frame on the screen. */
  send(input: v1.Input): boolean {
    if (this.#shown === 0n) return false;
    if (input.kind.case === "pointer") input.kind.value.frame = this.#shown;
    this.#call?.send({ kind: { case: "input", value: input } });
    return true;
  }

  /** What the frame on the screen shows at a pixel. */
  pick(pixel: MessageInitShape<typeof v1.Vec2Schema>, snapPixels?: number): Promise<v1.Hit> {
    if (this.#shown === 0n) return Promise.reject(forgotten());
    const request = ++this.#pickCount;
    this.#call?.send({
      kind: { case: "pick", value: { request, frame: this.#shown, pixel, snapPixels } },
    });
    return new Promise((resolve, reject) => this.#picks.set(request, { resolve, reject }));
  }

  close(): void {
    this.#closing.abort(new ScenecastError(Code.Cancelled, "the view has closed"));
  }

  async #run(): Promise<never> {
    const { signal } = this.#closing;
    for (const backoff = new Backoff(Infinity); ; ) {
      try {
        const call = this.connection.transport.start(methods.view, {
          ...this.connection.options(signal),
          replica: this.replica,
        });
        this.#call = call.send({ kind: { case: "open", value: this.open } });
        for (const { update } of this.#unconfirmed)
          call.send({ kind: { case: "update", value: update } });
        await this.#read(call, backoff);
      } catch (error) {
        this.#call = undefined;
        this.#shown = 0n;
        for (const pick of this.#picks.values()) pick.reject(forgotten());
        this.#picks.clear();
        if (error === SEEK) continue;
        if (this.#seeking && !signal.aborted && !hasCode(error, Code.Unavailable)) {
          this.open.moment = this.#seeking.from;
          this.#seeking.reject(error);
          this.#seeking = undefined;
          continue;
        }
        if (!signal.aborted) this.listener.broke(error);
        await backoff.wait(error, signal);
      }
    }
  }

  async #read(call: ViewCall, backoff: Backoff): Promise<never> {
    let pieces: v1.Frame[] = [];
    for await (const { kind } of call) {
      if (kind.case === "ended") throw errorFrom(kind.value);
      if (kind.case === "opened") this.open.resume = true;
      if (kind.case === "audio") this.listener.audio(kind.value);
      if (kind.case === "touched") this.listener.touched(kind.value);
      if (kind.case === "picked") this.#takePicked(kind.value);
      if (kind.case === "rejected") this.#takeRejected(kind.value);
      if (kind.case !== "frame") continue;
      pieces.push(kind.value);
      if (kind.value.more) continue;
      const frame =
        pieces.length === 1
          ? kind.value
          : {
              ...kind.value,
              ...pieces[0],
              more: false,
              data: concatenated(pieces.map((piece) => piece.data)),
            };
      pieces = [];
      backoff.reset();
      call.send({ kind: { case: "received", value: frame.number } });
      this.listener.packet(this.#packetOf(call, frame));
    }
    throw new ScenecastError(Code.Unavailable, "the server ended the view");
  }

  #packetOf(call: ViewCall, frame: v1.Frame): Packet {
    let asked = false;
    const askForNext = (): void => {
      if (!asked && call === this.#call)
        call.send({ kind: { case: "acknowledge", value: frame.number } });
      asked = true;
    };
    const done = (): void => {
      askForNext();
      if (call === this.#call) this.#noteShown(frame);
    };
    return { frame, askForNext, done };
  }

  #noteShown(frame: v1.Frame): void {
    this.#shown = frame.number;
    this.#seeking?.resolve(undefined);
    this.#seeking = undefined;
    while (this.#unconfirmed[0] && this.#unconfirmed[0].update.inputSequence <= frame.inputSequence)
      this.#confirmOldest();
    if (this.open.shot?.controller && frame.info?.controller)
      this.open.controllerPose = frame.info.controller;
  }

  #confirmOldest(): void {
    const oldest = this.#unconfirmed.shift();
    if (oldest?.update.shot) {
      this.open.shot = oldest.update.shot;
      delete this.open.controllerPose;
    }
    if (oldest?.update.stream) this.open.stream = oldest.update.stream;
    oldest?.resolve(undefined);
  }

  #takePicked({ request, outcome }: v1.Picked): void {
    const pick = this.#picks.get(request);
    this.#picks.delete(request);
    if (outcome.case === "hit") pick?.resolve(outcome.value);
    else pick?.reject(outcome.value ? errorFrom(outcome.value) : forgotten());
  }

  #takeRejected({ inputSequence, error = create(v1.ErrorSchema) }: v1.UpdateRejected): void {
    if (inputSequence === 0n) this.listener.refusedInput(errorFrom(error));
    const index = this.#unconfirmed.findIndex(
      ({ update }) => update.inputSequence === inputSequence,
    );
    if (index >= 0) this.#unconfirmed.splice(index, 1)[0]?.reject(errorFrom(error));
  }
}
