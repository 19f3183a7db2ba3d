// Wrong links, deleted scenes, and servers and networks that go away.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { get } from "node:https";
import { tmpdir } from "node:os";
import { after } from "node:test";
import {
  cameraComes,
  cameraOf,
  drag,
  eventually,
  middleOf,
  showsRevision,
  webTest,
} from "./support/fixture.mjs";

const LOST = "The connection to the server is lost. Trying again…";

webTest(
  "a page says that its server has stopped, and goes on where it was after a restart",
  { tokens: true },
  async ({ server, open }) => {
    const guest = await open(await server.share("room"));
    const editor = await open("/s/room", { role: "editor" });
    const list = await open("/", { role: "viewer" });
    await Promise.all([
      showsRevision(guest, 1),
      showsRevision(editor, 1),
      list.waitForSelector(".card"),
    ]);
    await drag(guest, await middleOf(guest), { x: -250, y: 0 });
    await cameraComes(guest, ({ x }) => x > 8.99);
    await editor.keyboard.press("n");
    await editor.getByRole("treeitem", { name: "barrel" }).click();
    await editor.getByLabel("Position Y").waitFor();

    for (const [revision, signal] of [
      [2, "SIGTERM"],
      [3, "SIGKILL"],
    ]) {
      assert.equal(await server.stop(signal), signal === "SIGTERM" ? 0 : null);
      await guest.getByText(LOST).waitFor();
      await editor.getByText("Reconnecting").waitFor();
      if (signal === "SIGTERM") await list.getByText("Cannot reach the server").waitFor();
      // This commit waits for the server.
      await editor.getByLabel("Position Y").fill(String(revision));
      await editor.keyboard.press("Enter");
      await server.resume();
      await Promise.all([showsRevision(guest, revision), showsRevision(editor, revision)]);
      assert.ok((await cameraOf(guest)).x > 8.99);
    }
    await server.apply("room", { nodes: { later: {} } });
    await editor.getByRole("treeitem", { name: "later" }).waitFor();
  },
);

webTest("a page notices connections that have gone silent", {}, async ({ server, open }) => {
  const page = await open("/s/room");
  await showsRevision(page, 1);
  server.silence();
  await server.apply("room", { nodes: { later: {} } });
  await showsRevision(page, 2);
});

webTest(
  "a wrong or expired link and a missing or deleted scene each get a plain message",
  { tokens: true },
  async ({ server, open }) => {
    const brief = await server.share("room", "--expires", "1");
    const link = await server.share("room");
    const page = await open(link.slice(0, -1));
    await page
      .getByText("This link is not valid on this server; check that all of it was copied.")
      .waitFor();
    await eventually(async () => {
      await page.goto("about:blank");
      await page.goto(brief);
      await page.locator("h1").waitFor();
      return (await page.getByText("This link has expired.").count()) > 0;
    });
    const typo = await open("/s/rooom", { role: "viewer" });
    await typo.getByRole("alert").getByText('did you mean "room"?').waitFor();
    await typo.goto(`${server.url}/s/my%20room`);
    await typo.getByRole("alert").getByText("letters").waitFor();

    await page.goto(link);
    await showsRevision(page, 1);
    const list = await open("/", { role: "admin" });
    await list.getByRole("button", { name: "Delete room" }).click();
    await list.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await page.getByRole("alert").getByText('The scene "room" has been deleted.').waitFor();
    await list.getByRole("heading", { name: "Open your first model" }).waitFor();
  },
);

const keys = mkdtempSync(`${tmpdir()}/scenecast-keys-`);
after(() => rmSync(keys, { recursive: true }));
const [cert, key] = [`${keys}/cert.pem`, `${keys}/key.pem`];
execFileSync(
  "openssl",
  [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    "-subj",
    "/CN=test",
    "-addext",
    "subjectAltName=IP:127.0.0.1",
    "-keyout",
    key,
    "-out",
    cert,
  ],
  { stdio: "ignore" },
);
const TLS = ["--tls-cert", cert, "--tls-key", key];

webTest(
  "with TLS a link is HTTPS",
  { empty: true, tokens: true, flags: TLS },
  async ({ server, open }) => {
    server.cliEnvironment = { SCENECAST_TLS_CA: cert };
    await server.apply("room", { nodes: { a: {} } });
    const link = await server.cli("share", "room");
    assert.match(link, /^https:/);
    await showsRevision(await open(link, { ignoreHTTPSErrors: true }), 1);
  },
);

webTest(
  "a client certificate is asked of browsers too",
  { empty: true, flags: [...TLS, "--tls-client-ca", cert] },
  async ({ server }) => {
    const statusWith = (options) =>
      new Promise((resolve, reject) => {
        get(
          `https://127.0.0.1:${server.webPort}/`,
          { ca: readFileSync(cert), agent: false, ...options },
          (answer) => resolve(answer.resume().statusCode),
        ).on("error", reject);
      });
    assert.equal(await statusWith({ cert: readFileSync(cert), key: readFileSync(key) }), 200);
    await assert.rejects(statusWith({}));
  },
);
