import {
  type AttendRequestSchema,
  type Awareness,
  AwarenessSchema,
  type FreeCamera,
  FreeCameraSchema,
  type Member,
  type RosterSchema,
} from "../gen/index.js";
import type { Connection } from "./connection.js";
import { Code, hasReason, ScenecastError } from "./errors.js";
import { fromShorthand } from "./json/reader.js";
import type { Shorthand } from "./json/shorthand.js";
import type { Call } from "./transport/call.js";
import { Backoff } from "./transport/retry.js";
import { methods } from "./transport/transport.js";

/** Keeps a client in a scene's roster. It comes back after a broken connection, however long that takes. */
export class Presence {
  /** Resolves once it has left, with the error if the server ended it. */
  readonly ended: Promise<unknown>;
  #call: Call<typeof AttendRequestSchema, typeof RosterSchema> | undefined;
  #camera: FreeCamera | undefined;
  #awareness: Awareness | undefined;
  #left = false;

  constructor(
    private readonly connection: Connection,
    private readonly onRoster: (others: Member[]) => void,
  ) {
    this.ended = this.#run().catch((error: unknown) => error);
  }

  /** The camera that others see this client at. */
  setCamera(camera: Shorthand<FreeCamera>): void {
    this.#camera = fromShorthand(FreeCameraSchema, camera);
    this.#call?.send({ camera: this.#camera });
  }

  /** The pose that others can follow, and this client's pointer and selection. */
  setAwareness(awareness: Shorthand<Awareness>): void {
    this.#awareness = fromShorthand(AwarenessSchema, awareness);
    this.#call?.send({ awareness: this.#awareness });
  }

  leave(): void {
    this.#left = true;
    this.#call?.send({ leave: true }).finishSending();
  }

  async #run(): Promise<void> {
    for (const backoff = new Backoff(Infinity); !this.#left; ) {
      try {
        await this.#attend(backoff);
      } catch (error) {
        await backoff.wait(error);
      }
    }
  }

  async #attend(backoff: Backoff): Promise<void> {
    const { scene, transport } = this.connection;
    const { token, client } = await this.connection.connect();
    if (this.#left) return;
    this.#call = transport
      .start(methods.attend, this.connection.options())
      .send({ scene, token, camera: this.#camera, awareness: this.#awareness });
    try {
      for await (const roster of this.#call) {
        backoff.reset();
        this.onRoster(roster.members.filter((member) => member.client !== client));
      }
    } catch (error) {
      if (!hasReason(error, "UNKNOWN_CONNECTION")) throw error;
      this.connection.forget(token);
    }
    throw new ScenecastError(Code.Unavailable, "the server ended the stream");
  }
}
