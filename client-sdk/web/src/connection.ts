// A scene's connection token, and the numbers that make each of its commits apply once.
import { create, toBinary } from "@bufbuild/protobuf";
import {
  type CommitRequest,
  CommitRequestSchema,
  type CommitResponse,
  type ConnectResponse,
} from "../gen/index.js";
import { Code, errorFrom, hasCode, hasReason, ScenecastError } from "./errors.js";
import { CHUNK_BYTES } from "./transport/call.js";
import { concatenated } from "./transport/fragments.js";
import { type CallOptions, methods, type Transport } from "./transport/transport.js";

export interface Identity {
  author: string;
  key: string;
}

interface Attempt {
  call?: { mayHaveArrived: boolean };
}

/** The commit's content as the bytes of one or more requests, of about a chunk each. Joined requests merge. */
function encodedInChunks({ operations, ...rest }: CommitRequest): Uint8Array[][] {
  let run = [toBinary(CommitRequestSchema, { ...rest, operations: [] })];
  const runs = [run];
  let bytes = 0;
  for (const operation of operations) {
    const encoded = toBinary(
      CommitRequestSchema,
      create(CommitRequestSchema, { operations: [operation] }),
    );
    if (bytes > 0 && bytes + encoded.length > CHUNK_BYTES) {
      runs.push((run = []));
      bytes = 0;
    }
    run.push(encoded);
    bytes += encoded.length;
  }
  return runs;
}

/** So an idle client keeps its owned nodes and its undo, for as long as the program holds its scene. */
function keepAlive(held: WeakRef<Connection>, { token, idleSeconds }: ConnectResponse): void {
  const renew = (): void => {
    const connection = held.deref();
    if (!connection) {
      clearInterval(timer);
      return;
    }
    connection.transport
      .attempt(methods.keepAlive, { scene: connection.scene, token }, connection.options())
      .catch((error: unknown) => {
        if (!hasCode(error, Code.Unavailable)) clearInterval(timer);
      });
  };
  // Three renewals in a row may fail. A timer cannot wait for more than about 24 days.
  const timer = setInterval(renew, Math.min(idleSeconds * 250, 1e9));
  // In Node, it must not keep the program from ending.
  (timer as { unref?: () => void }).unref?.();
}

export class Connection {
  #issued: Promise<ConnectResponse> | undefined;
  #token = "";
  #sequence = 0n;
  #lastCommit: Promise<unknown> = Promise.resolve();

  constructor(
    readonly scene: string,
    readonly transport: Transport,
    readonly identity: Identity,
  ) {}

  options(signal?: AbortSignal): CallOptions {
    return { scene: this.scene, signal };
  }

  async connect(): Promise<ConnectResponse> {
    const { author, key } = this.identity;
    this.#issued ??= this.transport
      .attempt(methods.connect, { scene: this.scene, author, clientKey: key }, this.options())
      .then((issued) => (keepAlive(new WeakRef(this), issued), issued))
      .catch((error: unknown) => {
        this.#issued = undefined;
        throw error;
      });
    const issued = await this.#issued;
    this.#token = issued.token;
    return issued;
  }

  /** For a token that the server has refused. */
  forget(token: string): void {
    if (token !== this.#token) return;
    this.#issued = undefined;
    this.#token = "";
  }

  /** Commits apply in the order of these calls, whether or not the caller waits for each. */
  commit(content: CommitRequest): Promise<CommitResponse> {
    // Now, since the caller may go on changing its edit.
    const runs = encodedInChunks(content);
    const result = this.#lastCommit.then(() => this.#deliver(runs));
    this.#lastCommit = result.catch(() => undefined);
    return result;
  }

  async #deliver(runs: Uint8Array[][]): Promise<CommitResponse> {
    const sequence = ++this.#sequence;
    const backoff = this.transport.backoff();
    let token = "";
    let renewed = false;
    // Once an attempt has gone unanswered it may have been applied, so it must keep its token.
    let inDoubt = false;
    for (;;) {
      const attempt: Attempt = {};
      try {
        token ||= (await this.connect()).token;
        return await this.#send(runs, token, sequence, attempt);
      } catch (error) {
        const refused = hasReason(error, "UNKNOWN_CONNECTION");
        if (refused) this.forget(token);
        if (refused && !inDoubt && !renewed) {
          renewed = true;
          token = "";
          continue;
        }
        inDoubt ||= attempt.call?.mayHaveArrived === true && hasCode(error, Code.Unavailable);
        const shutOut =
          refused || hasCode(error, Code.Unavailable) || hasCode(error, Code.Unauthenticated);
        await backoff.wait(
          inDoubt && shutOut
            ? error.reworded(`the commit may or may not have been applied: ${error.message}`)
            : error,
        );
      }
    }
  }

  async #send(
    runs: Uint8Array[][],
    token: string,
    sequence: bigint,
    attempt: Attempt,
  ): Promise<CommitResponse> {
    const requestOf = (run: Uint8Array[], more: boolean): Uint8Array =>
      concatenated([
        toBinary(
          CommitRequestSchema,
          create(CommitRequestSchema, { scene: this.scene, token, sequence, more }),
        ),
        ...run,
      ]);
    if (runs.length === 1) {
      const single = (attempt.call = this.transport.start(methods.commit, this.options()));
      return single.sendEncoded(requestOf(runs.flat(), false)).finishSending().answer();
    }
    // Only a stream can spread a commit over several messages.
    const call = (attempt.call = this.transport.start(methods.commitStream, this.options()));
    for (const [index, run] of runs.entries())
      await call.sendEncoded(requestOf(run, index + 1 < runs.length)).drain();
    const { outcome } = await call.finishSending().answer();
    if (outcome.case === "committed") return outcome.value;
    throw outcome.value
      ? errorFrom(outcome.value)
      : new ScenecastError(Code.Unknown, "the server's answer is empty");
  }
}
