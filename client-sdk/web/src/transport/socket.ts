// One WebSocket to the server. web.proto has its rules.
import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { WebRequestSchema, type WebResponse, WebResponseSchema } from "../../gen/index.js";
import { Code, ScenecastError } from "../errors.js";

const CLOSED_AS_TOO_BIG = 1009;

export interface SocketListener {
  receive(response: WebResponse): void;
  /** `opened` is false if nothing can have reached the server. */
  broke(error: ScenecastError, opened: boolean): void;
}

export class Socket {
  listener: SocketListener | undefined;
  /** The transport counts them, and each message from the server resets them. */
  silentSeconds = 0;
  readonly #socket: WebSocket;
  /** Until it has opened. */
  #unsent: Uint8Array[] | undefined = [];

  /** `url` has the scheme http or https. */
  constructor(private readonly url: URL) {
    if (
      url.protocol === "http:" &&
      globalThis.isSecureContext &&
      typeof location !== "undefined" &&
      location.protocol === "https:" &&
      !isLoopback(url)
    ) {
      throw new ScenecastError(
        Code.FailedPrecondition,
        `a page with HTTPS cannot use ${url.origin}; give the server TLS`,
      );
    }
    this.#socket = new WebSocket(url.href.replace(/^http/, "ws"));
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => {
      for (const bytes of this.#unsent ?? []) this.#socket.send(bytes);
      this.#unsent = undefined;
    };
    this.#socket.onmessage = (event: MessageEvent<ArrayBuffer>) => {
      this.silentSeconds = 0;
      this.listener?.receive(fromBinary(WebResponseSchema, new Uint8Array(event.data)));
    };
    this.#socket.onclose = (event) => {
      void this.#explain(event.code).then((error) => {
        this.break(error);
      });
    };
  }

  get usable(): boolean {
    return this.#socket.readyState <= WebSocket.OPEN;
  }

  get unsentBytes(): number {
    return (
      this.#unsent?.reduce((sum, bytes) => sum + bytes.length, 0) ?? this.#socket.bufferedAmount
    );
  }

  send(kind: NonNullable<MessageInitShape<typeof WebRequestSchema>["kind"]>): void {
    const bytes = toBinary(WebRequestSchema, create(WebRequestSchema, { kind }));
    if (this.#unsent) this.#unsent.push(bytes);
    else if (this.usable) this.#socket.send(bytes);
  }

  close(): void {
    this.listener = undefined;
    this.#socket.onclose = null;
    this.#socket.close();
  }

  /** Closes it, and tells the listener. */
  break(error = this.#unreachable()): void {
    const listener = this.listener;
    this.close();
    listener?.broke(error, this.#unsent === undefined);
  }

  #unreachable(): ScenecastError {
    return new ScenecastError(Code.Unavailable, `cannot reach the server at ${this.url.origin}`);
  }

  async #explain(code: number): Promise<ScenecastError> {
    if (code === CLOSED_AS_TOO_BIG) {
      return new ScenecastError(
        Code.ResourceExhausted,
        "a message is over the server's limit max_message_bytes",
        { reason: "LIMIT_EXCEEDED" },
      );
    }
    if (this.#unsent === undefined) return this.#unreachable();
    // A browser does not say why a WebSocket was refused, but the server tells a plain request.
    try {
      const answer = await fetch(this.url, {
        cache: "no-store",
        signal: AbortSignal.timeout(3000),
      });
      if (answer.status === 403)
        return new ScenecastError(Code.PermissionDenied, (await answer.text()).trim());
    } catch {
      // Then it is simply not there.
    }
    return this.#unreachable();
  }
}

function isLoopback({ hostname }: URL): boolean {
  return /^127\.|(^|\.)localhost$|^\[::1\]$/.test(hostname);
}
