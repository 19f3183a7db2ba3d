// Makes calls, each on a socket that is idle or new.
import type { DescMessage, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { Scenecast } from "../../gen/index.js";
import { hasReason } from "../errors.js";
import { Call, type Method } from "./call.js";
import { Backoff } from "./retry.js";
import { Socket } from "./socket.js";

export const methods = Scenecast.method;

// The server closes an idle socket after a minute.
const IDLE_MILLISECONDS = 30_000;
const MOST_IDLE = 4;
// Four of the server's heartbeats. It is counted in turns of a timer, so that a stalled page breaks nothing.
const MOST_SILENT_SECONDS = 20;

export interface CallOptions {
  /** The scene that the call is about, for a proxy to route it by. */
  scene?: string;
  replica?: number;
  signal?: AbortSignal | undefined;
}

export class Transport {
  #idle: { url: string; socket: Socket; since: number }[] = [];
  readonly #busy = new Set<Socket>();

  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(
    readonly server: string,
    private readonly token: string,
    private readonly patience: number,
  ) {}

  backoff(): Backoff {
    return new Backoff(this.patience);
  }

  start<I extends DescMessage, O extends DescMessage>(
    method: Method<I, O>,
    options: CallOptions = {},
  ): Call<I, O> {
    options.signal?.throwIfAborted();
    const url = new URL("/rpc", this.server);
    if (options.scene !== undefined) url.searchParams.set("scene", options.scene);
    if (options.replica) url.searchParams.set("replica", String(options.replica));
    this.#closeStale();
    const index = this.#idle.findLastIndex((entry) => entry.url === url.href);
    const socket =
      (index < 0 ? undefined : this.#idle.splice(index, 1)[0]?.socket) ?? new Socket(url);
    socket.silentSeconds = 0;
    this.#busy.add(socket);
    this.#timer ??= setInterval(() => this.#check(), 1000);
    const release = (reusable: boolean): void => {
      this.#busy.delete(socket);
      if (!reusable) {
        socket.close();
        return;
      }
      if (this.#idle.push({ url: url.href, socket, since: performance.now() }) > MOST_IDLE)
        this.#idle.shift()?.socket.close();
    };
    return new Call(method, socket, this.token, release, options.signal);
  }

  /** One request and one answer, with no second attempt. */
  attempt<I extends DescMessage, O extends DescMessage>(
    method: Method<I, O>,
    request: MessageInitShape<I>,
    options: CallOptions = {},
  ): Promise<MessageShape<O>> {
    return this.start(method, options).send(request).finishSending().answer();
  }

  /** For a call that may safely be made twice. It tries again while the server is away. */
  call<I extends DescMessage, O extends DescMessage>(
    method: Method<I, O>,
    request: MessageInitShape<I>,
    options: CallOptions = {},
  ): Promise<MessageShape<O>> {
    return this.backoff().retry(() => this.attempt(method, request, options), options.signal);
  }

  /** For any other. It tries again only if the server cannot have acted on it. */
  async callOnce<I extends DescMessage, O extends DescMessage>(
    method: Method<I, O>,
    request: MessageInitShape<I>,
    options: CallOptions = {},
  ): Promise<MessageShape<O>> {
    for (const backoff = this.backoff(); ; ) {
      const call = this.start(method, options);
      try {
        return await call.send(request).finishSending().answer();
      } catch (error) {
        if (
          call.mayHaveArrived &&
          !hasReason(error, "SHUTTING_DOWN") &&
          !hasReason(error, "SCENE_MOVED")
        )
          throw error;
        await backoff.wait(error, options.signal);
      }
    }
  }

  #closeStale(): void {
    this.#idle = this.#idle.filter(({ socket, since }) => {
      const fresh = socket.usable && performance.now() - since < IDLE_MILLISECONDS;
      if (!fresh) socket.close();
      return fresh;
    });
  }

  // A network that has gone would otherwise look like a still scene.
  #check(): void {
    this.#closeStale();
    if (this.#busy.size + this.#idle.length === 0) {
      clearInterval(this.#timer);
      this.#timer = undefined;
    }
    for (const socket of [...this.#busy]) {
      if (++socket.silentSeconds < MOST_SILENT_SECONDS) continue;
      // They have taken the same way.
      for (const idle of this.#idle.splice(0)) idle.socket.close();
      socket.break();
    }
  }
}
