import type { MessageInitShape } from "@bufbuild/protobuf";
import type { CreateSceneRequestSchema, Position, SceneInfo, ServerInfo } from "../gen/index.js";
import { invalid } from "./errors.js";
import { randomKey } from "./random.js";
import { RemoteScene } from "./remote-scene.js";
import { methods, Transport } from "./transport/transport.js";

export interface ClientOptions {
  /** The server's web address, such as "http://127.0.0.1:8421". Default where this script came from. */
  server?: string;
  /** An access token, or the secret of a link. */
  token?: string;
  /** This client's name in rosters, and in its commits unless it has an access token. */
  author?: string;
  /** How many seconds a call goes on trying once its connection has broken. Default 30. */
  reconnectSeconds?: number;
}

export type SceneOptions = Pick<
  MessageInitShape<typeof CreateSceneRequestSchema>,
  "expireAfterSeconds" | "ephemeral" | "copyOf" | "checkpoint" | "moment" | "live"
>;

/** A server. With its scenes it is one client, for locks, owned nodes and undo. It connects when it is first used. */
export class Client {
  readonly #transport: Transport;
  readonly #identity: { author: string; key: string };
  readonly #scenes = new Map<string, RemoteScene>();

  constructor({
    server = import.meta.url,
    token = "",
    author = "",
    reconnectSeconds = 30,
  }: ClientOptions = {}) {
    if (!/^https?:\/\/[^/]/i.test(server))
      throw invalid(`the server's address is "${server}"; it must be like http://127.0.0.1:8421`);
    if (!/^[!-~]{0,6000}$/.test(token))
      throw invalid("the access token must be at most 6,000 ASCII characters, with no spaces");
    this.#transport = new Transport(new URL(server).origin, token, reconnectSeconds * 1000);
    this.#identity = { author, key: randomKey() };
  }

  get server(): string {
    return this.#transport.server;
  }

  /** The server's abilities and limits, and this client's role. It fails at once if the server is away. */
  info(): Promise<ServerInfo> {
    return this.#transport.attempt(methods.getServerInfo, {});
  }

  /** It makes no call, so the scene may not exist. */
  scene(name: string): RemoteScene {
    const scene = this.#scenes.get(name) ?? new RemoteScene(name, this.#transport, this.#identity);
    this.#scenes.set(name, scene);
    return scene;
  }

  /** Creates the scene if it is missing. `options` apply only then. */
  async openScene(scene: string, options: SceneOptions = {}): Promise<RemoteScene> {
    await this.#transport.call(
      methods.createScene,
      { ...options, scene, allowExisting: true },
      { scene },
    );
    return this.scene(scene);
  }

  /** Fails with ALREADY_EXISTS if the scene exists. */
  async createScene(scene: string, options: SceneOptions = {}): Promise<RemoteScene> {
    await this.#transport.callOnce(methods.createScene, { ...options, scene }, { scene });
    return this.scene(scene);
  }

  /** In order of name. */
  async listScenes(): Promise<SceneInfo[]> {
    const scenes: SceneInfo[] = [];
    let pageToken = "";
    do {
      const page = await this.#transport.call(methods.listScenes, { pageToken, pageSize: 1000 });
      scenes.push(...page.scenes);
      pageToken = page.nextPageToken;
    } while (pageToken);
    return scenes;
  }

  /** With `unchangedSince`, it fails with PRECONDITION_FAILED if the scene was edited after that. */
  async deleteScene(
    scene: string,
    unchangedSince?: Pick<Position, "epoch" | "revision">,
  ): Promise<void> {
    await this.#transport.callOnce(methods.deleteScene, { scene, unchangedSince }, { scene });
  }
}
