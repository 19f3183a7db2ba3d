// Makes calls, each on a socket that is idle or new.
import type { DescMessage, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { Scenecast } from "../../gen/index.js";
import { Code, hasCode, hasReason } from "../errors.js";
import { Call, type Method } from "./call.js";
import { Backoff } from "./retry.js";
import { Socket } from "./socket.js";

export const methods = Scenecast.method;

// The server closes an idle socket after a minute.
const IDLE_MILLISECONDS = 30_000;
const MOST_IDLE = 4;
// After this long with no word from the server, it is asked whether it is there. It then has as long again.
const QUIET_MILLISECONDS = 8000;

export interface CallOptions {
  /** The scene that the call is about, for a proxy to route it by. */
  scene?: string;
  replica?: number;
  signal?: AbortSignal | undefined;
}

export class Transport {
  #idle: { url: string; socket: Socket; since: number }[] = [];
  readonly #busy = new Set<Socket>();
  #heardAt = 0;
  #timer: ReturnType<typeof setInterval> | undefined;
  #asking = false;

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
    socket.heardAt = performance.now();
    this.#busy.add(socket);
    this.#timer ??= setInterval(() => this.#check(), 1000);
    const release = (reusable: boolean): void => {
      this.#busy.delete(socket);
      if (!reusable) {
        socket.close();
        return;
      }
      this.#heardAt = performance.now();
      if (this.#idle.push({ url: url.href, socket, since: this.#heardAt }) > MOST_IDLE)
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

  #quietFor(): number {
    return (
      performance.now() -
      Math.max(this.#heardAt, ...Array.from(this.#busy, (socket) => socket.heardAt))
    );
  }

  // A page cannot see a WebSocket's pings, so a network that has gone would otherwise look like a still scene.
  #check(): void {
    this.#closeStale();
    if (this.#busy.size + this.#idle.length === 0) {
      clearInterval(this.#timer);
      this.#timer = undefined;
    }
    if (this.#busy.size === 0 || this.#asking || this.#quietFor() < QUIET_MILLISECONDS) return;
    this.#asking = true;
    const signal = AbortSignal.timeout(QUIET_MILLISECONDS);
    this.attempt(methods.getServerInfo, {}, { signal })
      .catch((error: unknown) => {
        // A refusal is an answer too.
        if (!signal.aborted && !hasCode(error, Code.Unavailable)) this.#heardAt = performance.now();
        if (!signal.aborted || this.#quietFor() < QUIET_MILLISECONDS) return;
        for (const { socket } of this.#idle.splice(0)) socket.close();
        for (const socket of [...this.#busy]) socket.break();
      })
      .finally(() => (this.#asking = false));
  }
}
