import {
  type Change,
  type NodeFilter,
  NodeFilterSchema,
  type Position,
  type WatchEvent,
  WatchEventKind,
  WatchEventSchema,
} from "../gen/index.js";
import type { Connection } from "./connection.js";
import { Code, ScenecastError } from "./errors.js";
import { fromShorthand } from "./json/reader.js";
import type { Shorthand } from "./json/shorthand.js";
import { wholeMessages } from "./transport/fragments.js";
import { methods } from "./transport/transport.js";

export interface WatchOptions {
  /** Which nodes to watch. Materials and the settings always come. */
  filter?: Shorthand<NodeFilter>;
  /** The most events in a second. Each then merges the commits since the one before. */
  maxRate?: number;
  /** Aborting it ends the loop, with no error. */
  signal?: AbortSignal;
}

export async function* watchScene(
  connection: Connection,
  { filter = {}, maxRate, signal }: WatchOptions,
): AsyncGenerator<WatchEvent> {
  const { scene, transport } = connection;
  const request = { scene, filter: fromShorthand(NodeFilterSchema, filter), maxRate };
  const backoff = transport.backoff();
  let resume: { resumeFrom?: Position; resumeKey?: string } = {};
  while (!signal?.aborted) {
    try {
      const call = transport
        .start(methods.watch, connection.options(signal))
        .send({ ...request, ...resume })
        .finishSending();
      const changes: Change[][] = [];
      for await (const event of wholeMessages(WatchEventSchema, call)) {
        backoff.reset();
        changes.push(event.changes);
        if (event.more) continue;
        event.changes = changes.splice(0).flat();
        resume = { resumeFrom: event.position, resumeKey: event.resumeKey };
        if (event.kind !== WatchEventKind.RESUMED) yield event;
      }
      throw new ScenecastError(Code.Unavailable, "the server ended the watch");
    } catch (error) {
      await backoff.wait(error, signal).catch((final: unknown) => {
        if (!signal?.aborted) throw final;
      });
    }
  }
}
