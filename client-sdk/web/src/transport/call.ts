// One call of a method, of any kind.
import {
  create,
  type DescMessage,
  type DescMethod,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import type { WebResponse } from "../../gen/index.js";
import { Code, errorFrom, ScenecastError } from "../errors.js";
import { sleep } from "./retry.js";
import type { Socket } from "./socket.js";

/** Bulk data travels in pieces of this size. */
export const CHUNK_BYTES = 1 << 20;
// A browser takes all that the server sends. Past this many unread answers, the call breaks.
const MOST_WAITING = 4096;

export type Method<I extends DescMessage, O extends DescMessage> = DescMethod & {
  input: I;
  output: O;
};

export class Call<I extends DescMessage, O extends DescMessage> {
  /** False only if the call has broken before any of it left. */
  mayHaveArrived = true;
  readonly #waiting: Uint8Array[] = [];
  #end: { error: Error | undefined } | undefined;
  #wake: (() => void) | undefined;

  /** `release` gets the socket back when the call ends, and whether it may carry another. */
  constructor(
    private readonly method: Method<I, O>,
    private readonly socket: Socket,
    token: string,
    private readonly release: (reusable: boolean) => void,
    private readonly signal?: AbortSignal,
  ) {
    socket.listener = {
      receive: (response) => this.#receive(response),
      broke: (error, opened) => {
        this.mayHaveArrived = opened;
        this.cancel(error);
      },
    };
    signal?.addEventListener("abort", this.#abort);
    socket.send({ case: "call", value: { method: method.name, token } });
  }

  get ended(): boolean {
    return this.#end !== undefined;
  }

  /** It does not wait. Once the call has ended it does nothing, and `next` says why. */
  send(request: MessageInitShape<I>): this {
    const { input } = this.method;
    return this.sendEncoded(toBinary(input, create(input, request)));
  }

  sendEncoded(request: Uint8Array): this {
    if (!this.ended) this.socket.send({ case: "message", value: request });
    return this;
  }

  /** Says that no more requests follow. */
  finishSending(): this {
    if (!this.ended) this.socket.send({ case: "end", value: true });
    return this;
  }

  /** Returns once no more than a chunk is still to be sent. */
  async drain(): Promise<void> {
    while (!this.ended && this.socket.unsentBytes > CHUNK_BYTES) await sleep(4);
  }

  /** The next answer, or undefined after the last. One caller may wait at a time. */
  async next(): Promise<MessageShape<O> | undefined> {
    for (;;) {
      const bytes = this.#waiting.shift();
      if (bytes) return fromBinary(this.method.output, bytes);
      if (this.#end?.error) throw this.#end.error;
      if (this.#end) return undefined;
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }

  /** The one answer of a call that has one. */
  async answer(): Promise<MessageShape<O>> {
    const response = await this.next();
    await this.next();
    if (response) return response;
    throw new ScenecastError(Code.Unavailable, "the server did not answer");
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<MessageShape<O>> {
    try {
      for (let response; (response = await this.next()); ) yield response;
    } finally {
      this.cancel();
    }
  }

  cancel(error: Error = new ScenecastError(Code.Cancelled, "the call was cancelled")): void {
    this.#finish(error, false);
  }

  readonly #abort = (): void => {
    this.#waiting.length = 0;
    this.cancel(this.signal?.reason as Error);
  };

  #receive({ kind }: WebResponse): void {
    if (kind.case === "end") {
      // After a failure, the server may close the socket for requests that were still on their way.
      const failed = kind.value.code !== 0;
      this.#finish(failed ? errorFrom(kind.value) : undefined, !failed);
    } else if (kind.case === "message" && this.#waiting.push(kind.value) >= MOST_WAITING) {
      this.cancel(new ScenecastError(Code.Unavailable, "the page has fallen behind the server"));
    }
    this.#wake?.();
  }

  #finish(error: Error | undefined, reusable: boolean): void {
    if (this.#end) return;
    this.#end = { error };
    this.signal?.removeEventListener("abort", this.#abort);
    this.socket.listener = undefined;
    this.release(reusable);
    this.#wake?.();
  }
}
