import {
  create,
  type DescMessage,
  type MessageInitShape,
  type MessageShape,
} from "@bufbuild/protobuf";
import * as v1 from "../gen/index.js";
import { Connection, type Identity } from "./connection.js";
import type { Edit } from "./edit.js";
import { importArchive } from "./files/archive.js";
import { FileSet } from "./files/file-set.js";
import { applySceneFile } from "./files/scene-file.js";
import { type Progress, Uploader } from "./files/upload.js";
import { fromShorthand } from "./json/reader.js";
import type { Shorthand } from "./json/shorthand.js";
import { pathOfScene } from "./links.js";
import { type MomentLike, momentOf } from "./moment.js";
import { Presence } from "./presence.js";
import { renderStill, type Still, type StillOptions } from "./still.js";
import type { Method } from "./transport/call.js";
import { wholeMessages } from "./transport/fragments.js";
import { methods, type Transport } from "./transport/transport.js";
import { watchScene, type WatchOptions } from "./watch.js";

export interface UploadOptions {
  progress?: Progress;
  signal?: AbortSignal;
}

export interface ApplyOptions extends UploadOptions {
  /** Also remove what the file leaves out. */
  replace?: boolean;
}

/** Which parts to list. Default all. */
export type PartQuery = Omit<Shorthand<v1.DescribeModelRequest>, "scene" | "node">;

export interface SharedLink {
  link: v1.Link;
  /** For a browser. It holds the secret. */
  url: string;
  /** The secret alone, which any client can use as its access token. */
  token: string;
}

/** One scene on a server. Get one from a Client. */
export class RemoteScene {
  /** For the SDK itself. */
  readonly connection: Connection;

  constructor(
    readonly name: string,
    transport: Transport,
    identity: Identity,
  ) {
    this.connection = new Connection(name, transport, identity);
  }

  info(): Promise<v1.SceneInfo> {
    return this.#call(methods.getSceneInfo, { scene: this.name });
  }

  /** What was authored, with the nodes that `filter` selects, now or at a moment. */
  read(
    filter: Shorthand<v1.NodeFilter> = {},
    moment?: MomentLike,
  ): Promise<{ scene: v1.Scene; position: v1.Position }> {
    const { transport } = this.connection;
    return transport.backoff().retry(async () => {
      const request = {
        scene: this.name,
        filter: fromShorthand(v1.NodeFilterSchema, filter),
        moment: momentOf(moment),
      };
      const call = transport
        .start(methods.readScene, this.connection.options())
        .send(request)
        .finishSending();
      let scene: v1.Scene | undefined;
      let position = create(v1.PositionSchema);
      for await (const piece of wholeMessages(v1.ReadSceneResponseSchema, call)) {
        position = piece.position ?? position;
        if (scene) {
          Object.assign(scene.nodes, piece.part?.nodes);
          Object.assign(scene.materials, piece.part?.materials);
        }
        scene ??= piece.part;
      }
      return { scene: scene ?? create(v1.SceneSchema), position };
    });
  }

  /** Applies the edit at most once, even if the connection breaks. Commits apply in the order of these calls. */
  commit(edit: Edit): Promise<v1.CommitResponse> {
    return this.connection.commit(edit.request);
  }

  /** A snapshot, and then each change. It goes on after a broken connection, with no gap. */
  watch(options: WatchOptions = {}): AsyncGenerator<v1.WatchEvent> {
    return watchScene(this.connection, options);
  }

  /** Shows this client in the roster until it leaves. */
  join(onRoster: (others: v1.Member[]) => void = () => undefined): Presence {
    return new Presence(this.connection, onRoster);
  }

  /** For an image, a font or a model in one file. It sends only what the server lacks. */
  async upload(file: Blob, options: UploadOptions = {}): Promise<v1.Asset> {
    return create(v1.AssetSchema, {
      sha256: await new Uploader(this.connection, options).uploadBlob(file),
    });
  }

  /** Uploads the file of that path, and those others of the set that it names. */
  uploadModel(files: FileSet, path: string, options: UploadOptions = {}): Promise<v1.Asset> {
    return new Uploader(this.connection, options).uploadAsset(files, path);
  }

  /** Uploads a scene file's assets, and merges it in as one commit. It also takes an exported scene. */
  apply(
    files: FileSet | File,
    path?: string,
    options: ApplyOptions = {},
  ): Promise<v1.CommitResponse> {
    const set = files instanceof FileSet ? files : FileSet.of([files]);
    const name = path ?? set.paths[0] ?? "";
    const apply = /\.scenecast$/i.test(name) ? importArchive : applySceneFile;
    return apply(
      this.connection,
      new Uploader(this.connection, options),
      set,
      name,
      options.replace ?? false,
    );
  }

  render(options: StillOptions = {}): Promise<Still> {
    return renderStill(this.connection, options);
  }

  /** Of a node or a part and all below it, or of the whole scene. */
  bounds(
    node = "",
    {
      moment,
      ...options
    }: Pick<Shorthand<v1.GetBoundsRequest>, "where" | "shot"> & { moment?: MomentLike } = {},
  ): Promise<v1.WorldBounds> {
    const request = fromShorthand(v1.GetBoundsRequestSchema, options);
    return this.#call(methods.getBounds, {
      ...request,
      scene: this.name,
      node,
      moment: momentOf(moment),
    });
  }

  /** The parts of a node's model as they now show, with its materials, clips and variants. */
  async describeModel(node: string, query: PartQuery = {}): Promise<v1.ModelInfo> {
    const request = {
      ...fromShorthand(v1.DescribeModelRequestSchema, query),
      scene: this.name,
      node,
    };
    const info = await this.#call(methods.describeModel, request);
    const wanted = Math.min(info.partCount - request.firstPart, request.maxParts ?? Infinity);
    while (info.parts.length < wanted) {
      const page = await this.#call(methods.describeModel, {
        ...request,
        firstPart: request.firstPart + info.parts.length,
        maxParts: wanted - info.parts.length,
      });
      if (page.parts.length === 0) break;
      info.parts = info.parts.concat(page.parts);
    }
    return info;
  }

  /** A page of who changed what and when, the newest first. Its `nextLast` is the `last` of the next. */
  listRevisions(
    query: Partial<Pick<v1.ListRevisionsRequest, "first" | "last" | "pageSize" | "node">> = {},
  ): Promise<v1.RevisionList> {
    return this.#call(methods.listRevisions, { ...query, scene: this.name });
  }

  /** Deletes the scene's history, and gives the revision at which it now starts. */
  async purgeHistory(): Promise<bigint> {
    return (await this.#call(methods.purgeHistory, { scene: this.name })).revision;
  }

  createCheckpoint(name: string): Promise<v1.Checkpoint> {
    return this.#callOnce(methods.createCheckpoint, { scene: this.name, name });
  }

  async listCheckpoints(): Promise<v1.Checkpoint[]> {
    return (await this.#call(methods.listCheckpoints, { scene: this.name })).checkpoints;
  }

  async deleteCheckpoint(name: string): Promise<void> {
    await this.#callOnce(methods.deleteCheckpoint, { scene: this.name, name });
  }

  /** A link that gives pictures, picks and input for this scene, and nothing else. By default it lasts 7 days. */
  async share(expireAfterSeconds?: number): Promise<SharedLink> {
    const { webUrl } = await this.#call(methods.getServerInfo, {});
    const { link, token } = await this.#callOnce(methods.createLink, {
      scene: this.name,
      expireAfterSeconds,
    });
    const url = `${webUrl || this.connection.transport.server}${pathOfScene(this.name)}#${token}`;
    return { link: link ?? create(v1.LinkSchema), url, token };
  }

  async listLinks(): Promise<v1.Link[]> {
    return (await this.#call(methods.listLinks, { scene: this.name })).links;
  }

  async revokeLink(id: string): Promise<void> {
    await this.#callOnce(methods.revokeLink, { scene: this.name, id });
  }

  #call<I extends DescMessage, O extends DescMessage>(
    method: Method<I, O>,
    request: MessageInitShape<I>,
  ): Promise<MessageShape<O>> {
    return this.connection.transport.call(method, request, this.connection.options());
  }

  #callOnce<I extends DescMessage, O extends DescMessage>(
    method: Method<I, O>,
    request: MessageInitShape<I>,
  ): Promise<MessageShape<O>> {
    return this.connection.transport.callOnce(method, request, this.connection.options());
  }
}
