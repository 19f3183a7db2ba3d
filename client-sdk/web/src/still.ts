import { create } from "@bufbuild/protobuf";
import {
  Codec,
  type FrameInfo,
  FrameInfoSchema,
  type Position,
  type Shot,
  ShotSchema,
} from "../gen/index.js";
import type { Connection } from "./connection.js";
import { fromShorthand } from "./json/reader.js";
import type { Shorthand } from "./json/shorthand.js";
import { type MomentLike, momentOf } from "./moment.js";
import { concatenated } from "./transport/fragments.js";
import { methods } from "./transport/transport.js";

export interface StillOptions {
  /** Default 1280 by 720, from the scene's camera. */
  shot?: Shorthand<Shot> | Shot;
  /** Default PNG. */
  type?: "image/png" | "image/jpeg";
  /** Leave out the background and the sky. It needs PNG. */
  transparent?: boolean;
  depth?: boolean;
  ids?: boolean;
  /** Wait for the scene to get this far. A commit that has returned is included anyway. */
  minPosition?: Position;
  /** Render the scene as it was then. */
  moment?: MomentLike;
  signal?: AbortSignal;
}

export interface Still {
  info: FrameInfo;
  image: Blob;
  /** For each pixel, the metres along the view axis, or 0 where nothing shows. Empty unless it was asked for. */
  depth: Float32Array;
  /** For each pixel, its node's index in `nodes` counted from 1, or 0. Empty unless it was asked for. */
  ids: Uint32Array;
  nodes: string[];
}

export async function renderStill(connection: Connection, options: StillOptions): Promise<Still> {
  const { type = "image/png", transparent, depth, ids, minPosition, signal } = options;
  const given = fromShorthand(ShotSchema, options.shot ?? {});
  const shot =
    given.width === 0 && given.height === 0 ? { ...given, width: 1280, height: 720 } : given;
  const codec = type === "image/jpeg" ? Codec.JPEG : Codec.PNG;
  const request = {
    scene: connection.scene,
    shot,
    codec,
    transparent,
    depth,
    ids,
    minPosition,
    moment: momentOf(options.moment),
  };
  const attempt = async (): Promise<Still> => {
    let info = create(FrameInfoSchema);
    const pieces: Record<"color" | "depth" | "ids", Uint8Array[]> = {
      color: [],
      depth: [],
      ids: [],
    };
    const tables: string[][] = [];
    for await (const { part } of connection.transport
      .start(methods.render, connection.options(signal))
      .send(request)
      .finishSending()) {
      if (part.case === "info") info = part.value;
      if (part.case === "table") tables.push(part.value.ids);
      if (part.case === "color" || part.case === "depth" || part.case === "ids")
        pieces[part.case].push(part.value);
    }
    return {
      info,
      image: new Blob([concatenated(pieces.color)], { type }),
      depth: new Float32Array(concatenated(pieces.depth).buffer),
      ids: new Uint32Array(concatenated(pieces.ids).buffer),
      nodes: tables.flat(),
    };
  };
  return connection.transport.backoff().retry(attempt, signal);
}
