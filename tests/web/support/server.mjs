// A server behind a proxy, whose address outlives it and whose connections a test can break.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const BIN = process.env.SCENECAST_BIN ?? `${ROOT}/build/bin`;
const ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("SCENECAST_")),
);

export const tokenOf = (role) => `${role}-0123456789abcdef`;

export class Server {
  folder = mkdtempSync(`${tmpdir()}/scenecast-web-`);
  log = "";
  /** It gets each piece that passes, and whether it is from the page. "cut" breaks all connections, and "drop" loses the piece. */
  tamper = () => undefined;
  #sockets = new Set();
  #silenced = new Set();
  #proxy = createServer((page) => this.#join(page));

  /** With `tokens`, each role has one. `flags` may be a function of the server. */
  static async start({ tokens = false, flags = [] } = {}) {
    const server = new Server();
    await once(server.#proxy.listen(0, "127.0.0.1"), "listening");
    server.port = server.#proxy.address().port;
    server.url = `http://127.0.0.1:${server.port}`;
    server.flags = [
      "--data-dir",
      `${server.folder}/data`,
      "--verbose",
      ...(typeof flags === "function" ? flags(server) : flags),
    ];
    if (tokens) {
      const entries = ["pixels", "viewer", "editor", "admin"].map((role) => ({
        name: role,
        role,
        token: tokenOf(role),
      }));
      server.flags.push("--tokens", server.write("tokens.json", JSON.stringify(entries)));
    }
    await server.resume();
    return server;
  }

  async resume() {
    const flags = ["--listen", "127.0.0.1:0", "--web", ":0", "--stop-with-stdin", ...this.flags];
    this.process = spawn(`${BIN}/scenecast-server`, flags, { env: ENVIRONMENT });
    this.process.stderr.on("data", (text) => (this.log += text));
    const lines = createInterface({ input: this.process.stdout })[Symbol.asyncIterator]();
    const [grpc, web] = [await lines.next(), await lines.next()];
    if (web.done) throw new Error(`the server did not start: ${this.log}`);
    this.address = grpc.value.replace("listening on ", "");
    this.webPort = Number(new URL(web.value.replace("web on ", "")).port);
  }

  /** The open connections lose all from now on, as when a phone changes its network. New ones work. */
  silence() {
    this.#silenced = new Set(this.#sockets);
  }

  /** Returns its exit code. */
  async stop(signal = "SIGTERM") {
    if (this.process.exitCode === null && this.process.signalCode === null) {
      this.process.kill(signal);
      await once(this.process, "exit");
    }
    // Its port is free now, and another test's server could get it.
    this.webPort = undefined;
    return this.process.exitCode;
  }

  async close() {
    await this.stop();
    this.cut();
    this.#proxy.close();
    rmSync(this.folder, { recursive: true });
  }

  cut() {
    for (const socket of this.#sockets) socket.destroy();
  }

  write(name, bytes) {
    writeFileSync(`${this.folder}/${name}`, bytes);
    return `${this.folder}/${name}`;
  }

  /** Runs the command line as an admin, and returns what it printed. */
  cli(...words) {
    const env = {
      ...ENVIRONMENT,
      ...this.cliEnvironment,
      SCENECAST_SERVER: this.address,
      SCENECAST_TOKEN: tokenOf("admin"),
    };
    return new Promise((resolve, reject) => {
      execFile(`${BIN}/scenecast`, words, { env, maxBuffer: 1 << 28 }, (error, out) =>
        error ? reject(error) : resolve(out.trim()),
      );
    });
  }

  /** Starts one of the example programs. It ends with the server. */
  play(name) {
    return spawn(`${BIN}/scenecast-${name}`, {
      env: { ...ENVIRONMENT, SCENECAST_SERVER: this.address },
      stdio: "ignore",
    });
  }

  apply(scene, content) {
    return this.cli("apply", scene, this.write("applied.json", JSON.stringify(content)));
  }

  async get(scene, ...flags) {
    return JSON.parse(await this.cli("get", scene, ...flags));
  }

  async stat(name) {
    const stats = JSON.parse(await this.cli("stats", "--json"));
    return Number(stats[name]);
  }

  /** A new link, through the proxy. */
  async share(scene, ...flags) {
    const link = new URL(await this.cli("share", scene, ...flags));
    return `${this.url}${link.pathname}${link.hash}`;
  }

  #join(page) {
    if (!this.webPort) return void page.destroy();
    const server = connect(this.webPort, "127.0.0.1");
    for (const [from, to] of [
      [page, server],
      [server, page],
    ]) {
      this.#sockets.add(from.setNoDelay());
      from.on("data", (piece) => {
        const fate = this.#silenced.has(from) ? "drop" : this.tamper(piece, from === page);
        if (fate === "cut") this.cut();
        else if (fate !== "drop") to.write(piece);
      });
      from.on("error", () => to.destroy());
      from.on("close", () => {
        this.#sockets.delete(from);
        to.end();
      });
    }
  }
}
