// Uploads files, each once, and goes on where a broken connection left one.
import { create } from "@bufbuild/protobuf";
// Over plain HTTP a page has no crypto.subtle, and that cannot hash a file in pieces either.
import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import { type Asset, AssetSchema, type FindMissingAssetsResponse } from "../../gen/index.js";
import type { Connection } from "../connection.js";
import { Code, ScenecastError } from "../errors.js";
import { randomKey } from "../random.js";
import { CHUNK_BYTES } from "../transport/call.js";
import { methods } from "../transport/transport.js";
import type { FileSet } from "./file-set.js";

/** In bytes. The total grows as a model turns out to name more files. */
export type Progress = (done: number, total: number) => void;

export const MODEL_FILE = /\.(urdf|glb|gltf|fbx|dae|obj|3mf|step|stp|ply|stl|zip|xacro)$/i;

async function* chunksOf(blob: Blob, from = 0): AsyncGenerator<Uint8Array> {
  for (let offset = from; offset < blob.size; offset += CHUNK_BYTES) {
    yield new Uint8Array(await blob.slice(offset, offset + CHUNK_BYTES).arrayBuffer());
  }
}

export function missingFile(path: string): ScenecastError {
  return new ScenecastError(Code.NotFound, `${path} is not among the files; give the whole folder`);
}

/** For one job, whose progress it reports as a whole. */
export class Uploader {
  readonly #digests = new Map<Blob, string>();
  readonly #expected = new Set<Blob>();
  #done = 0;
  #total = 0;

  constructor(
    private readonly connection: Connection,
    private readonly options: { progress?: Progress; signal?: AbortSignal },
  ) {}

  /** Counts a file that is still to come in the total. */
  expect(blob: Blob): void {
    if (!this.#expected.has(blob)) this.#total += blob.size;
    this.#expected.add(blob);
  }

  /** Returns its digest. */
  async uploadBlob(blob: Blob): Promise<string> {
    const known = this.#digests.get(blob);
    if (known !== undefined) return known;
    this.expect(blob);
    this.#report(0);
    const hash = sha256.create();
    for await (const chunk of chunksOf(blob)) {
      this.options.signal?.throwIfAborted();
      hash.update(chunk);
    }
    const digest = bytesToHex(hash.digest());
    await this.#send(blob, digest);
    this.#digests.set(blob, digest);
    this.#done += blob.size;
    this.#report(0);
    return digest;
  }

  /** A model or a graph goes with the files that it names. An error starts with the path. */
  async uploadAsset(files: FileSet, path: string): Promise<Asset> {
    const file = files.get(path);
    if (!file) throw missingFile(path);
    try {
      const asset = create(AssetSchema, { sha256: await this.uploadBlob(file) });
      while (MODEL_FILE.test(path) && (await this.#addNamedFiles(asset, files, path)));
      // It may be a graph. If it is damaged, a commit can better say how.
      if (/\.json$/i.test(path))
        await this.#addNamedFiles(asset, files, path).catch((error: unknown) => {
          if (!(error instanceof ScenecastError) || error.code !== Code.InvalidArgument)
            throw error;
        });
      return asset;
    } catch (error) {
      throw error instanceof ScenecastError ? error.reworded(`${path}: ${error.message}`) : error;
    }
  }

  /** Whether there were any. */
  async #addNamedFiles(asset: Asset, files: FileSet, path: string): Promise<boolean> {
    const { scene, transport } = this.connection;
    const named = await transport.call(
      methods.listModelFiles,
      { scene, asset },
      this.connection.options(this.options.signal),
    );
    const found = new Map<string, Blob>();
    for (const { key, paths, required } of named.files) {
      // No map of Protobuf-ES can hold this key, so it would be asked for again and again.
      const resolved = key === "__proto__" ? undefined : files.resolve(path, ...paths);
      const file = resolved === undefined ? undefined : files.get(resolved);
      if (!file && required) throw missingFile(key);
      if (!file) continue;
      found.set(key, file);
      this.expect(file);
    }
    for (const [key, file] of found) asset.files[key] = await this.uploadBlob(file);
    return found.size > 0;
  }

  async #send(blob: Blob, digest: string): Promise<void> {
    const { scene, transport } = this.connection;
    const options = this.connection.options(this.options.signal);
    const uploadId = randomKey();
    const backoff = transport.backoff();
    let furthest = 0n;
    await backoff.retry(async () => {
      const state: FindMissingAssetsResponse = await transport.attempt(
        methods.findMissingAssets,
        { scene, sha256: [digest], uploadId },
        options,
      );
      if (state.sha256.length === 0) return;
      if (state.received > furthest) backoff.reset();
      furthest = state.received;
      const call = transport.start(methods.uploadAsset, options);
      call.send({
        part: {
          case: "header",
          value: { scene, sha256: digest, size: BigInt(blob.size), uploadId, offset: furthest },
        },
      });
      let sent = Number(furthest);
      try {
        for await (const chunk of chunksOf(blob, sent)) {
          if (call.ended) break;
          await call.send({ part: { case: "data", value: chunk } }).drain();
          this.#report((sent += chunk.length) - Math.min(chunk.length, CHUNK_BYTES / 2));
        }
        await call.finishSending().answer();
      } finally {
        call.cancel();
      }
    }, options.signal);
  }

  #report(ofPresentFile: number): void {
    this.options.progress?.(this.#done + ofPresentFile, this.#total);
  }
}
