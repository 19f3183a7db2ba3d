// The web SDK, in a page of another site.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import {
  cameraComes,
  colorAt,
  eventually,
  near,
  showsColor,
  showsRevision,
  webTest,
  withSdk,
} from "./support/fixture.mjs";

// It serves the HTML that its query gives.
const site = createServer((request, response) =>
  response.setHeader("Content-Type", "text/html").end(decodeURIComponent(request.url.slice(2))),
);
await once(site.listen(0, "127.0.0.1").unref(), "listening");
const { port } = site.address();
const EMBEDDED = { flags: ["--web-origin", `http://127.0.0.1:${port}`] };

function embed(server, attributes = 'scene="room"', host = "127.0.0.1") {
  const html = `<!doctype html><script type="module" src="${server.url}/scenecast.js"></script>
    <scenecast-view ${attributes}></scenecast-view>`;
  return `http://${host}:${port}/?${encodeURIComponent(html)}`;
}

webTest(
  "two lines embed a view, on a site that is listed and on no other",
  EMBEDDED,
  async ({ server, open }) => {
    const page = await open(embed(server), {
      before: () => {
        window.events = [];
        addEventListener("connection", ({ detail }) => window.events.push(detail.state), true);
        addEventListener("pick", ({ detail }) => window.events.push(detail.hit.node), true);
        addEventListener(
          "frame",
          ({ detail }) => (window.revision = detail.info.position.revision),
          true,
        );
      },
    });
    await showsRevision(page, 1);
    await page.locator("scenecast-view").click();
    await page.waitForFunction(() => window.events.length === 3);
    assert.deepEqual(await page.evaluate(() => [window.events, window.revision]), [
      ["connecting", "live", "crate"],
      1n,
    ]);
    await page.evaluate(() => document.querySelector("scenecast-view").remove());
    await eventually(async () => (await server.stat("open_views")) === 0);

    const stranger = await open(embed(server, 'scene="room"', "localhost"));
    await stranger
      .getByText("The server does not let this site use it. Start the server with --web-origin")
      .waitFor();
    await (await open(embed(server, 'scene="room" codec="gif"')))
      .getByText('The attribute codec is "gif"')
      .waitFor();
  },
);

webTest(
  "any site may frame a link's embed page, which opens with nothing less",
  {},
  async ({ server, open }) => {
    const link = (await server.share("room")).replace("/s/", "/embed/");
    const framed = async (address) =>
      (
        await open(
          `http://localhost:${port}/?${encodeURIComponent(`<iframe src="${address}" width="600" height="400"></iframe>`)}`,
        )
      ).frameLocator("iframe");
    await (await framed(link)).locator('scenecast-view[data-state="live"]').waitFor();
    await (await framed(link.replace(/#.*/, ""))).getByText("This page needs a link").waitFor();
    await (await framed(link.replace(/#.*/, "#link.room")))
      .getByText("This link does not open")
      .waitFor();
  },
);

webTest(
  "overrides are private, work through a link, and survive the loss of what they name",
  { ...EMBEDDED, tokens: true },
  async ({ server, open }) => {
    const link = await server.share("room");
    const [page, other] = [
      await open(embed(server, `link="${link}" codec="png"`)),
      await open(link),
    ];
    const override = (overrides) =>
      page.evaluate((given) => document.querySelector("scenecast-view").override(given), overrides);
    await override({
      materials: { red: { baseColor: "rebeccapurple" } },
      nodes: { barrel: { visible: false } },
    });
    assert.deepEqual(await colorAt(page), [0x66, 0x33, 0x99]);
    await showsColor(other, [255, 0, 0]);
    await assert.rejects(override({ nodes: { barrel: { visible: true } } }), /not for a link/);

    const still = await page.evaluate(async () => {
      const { image } = await document
        .querySelector("scenecast-view")
        .takeStill({ width: 64, transparent: true });
      const copy = new OffscreenCanvas(64, 36).getContext("2d");
      copy.drawImage(await createImageBitmap(image), 0, 0);
      return [
        [32, 18],
        [0, 0],
      ].map((place) => [...copy.getImageData(...place, 1, 1).data]);
    });
    assert.deepEqual(still, [
      [0x66, 0x33, 0x99, 255],
      [0, 0, 0, 0],
    ]);

    await withSdk(other, ({ Client, Edit }) =>
      new Client({ token: "editor-0123456789abcdef" })
        .scene("room")
        .commit(new Edit().deleteNode("barrel"))
        .then(() => 0),
    );
    await page.setViewportSize({ width: 416, height: 400 });
    await page.waitForFunction(
      () => document.querySelector("scenecast-view").frame.info.width === 400,
    );
    assert.deepEqual(await colorAt(page), [0x66, 0x33, 0x99]);
  },
);

webTest(
  "a commit's picture can be waited for, and a still has depth and IDs",
  {},
  async ({ open }) => {
    const page = await open("/s/room");
    const outcome = await withSdk(page, async ({ Edit }) => {
      while (!document.querySelector("scenecast-view")) await new Promise(requestAnimationFrame);
      const view = document.querySelector("scenecast-view");
      const texture = await view.remote.upload(
        new Blob(["P6 1 1 255\n", new Uint8Array([0, 0, 255])]),
      );
      const { position } = await view.remote.commit(
        new Edit().setMaterial("red", { baseColor: "white", baseColorTexture: { asset: texture } }),
      );
      await view.waitFor(position);
      // It changes nothing, so no frame would come unasked.
      await view.waitFor(
        (await view.remote.commit(new Edit().requireExists({ node: "crate" }))).position,
      );
      const refused = await view.remote
        .commit(new Edit().requireAbsent({ node: "crate" }))
        .catch((error) => error.reason);
      const elsewhere = await view
        .waitFor({ ...position, epoch: position.epoch ^ 1n })
        .catch((error) => error.reason);
      const { depth, ids, nodes } = await view.remote.render({
        shot: { width: 9, height: 9 },
        depth: true,
        ids: true,
      });
      return [view.dataset.revision, refused, elsewhere, depth[40].toFixed(2), nodes[ids[40] - 1]];
    });
    assert.deepEqual(outcome, ["2", "PRECONDITION_FAILED", "EPOCH_CHANGED", "9.00", "crate"]);
    assert.ok(near(await colorAt(page), [0, 0, 255], 8));
  },
);

webTest(
  "commits whose answers are lost apply once and in order, and a watch misses none",
  {},
  async ({ server, open }) => {
    const page = await open("/licenses.txt");
    // A commit's answer and a watch's event both name the author.
    let answers = 0;
    server.tamper = (piece, fromPage) =>
      !fromPage && piece.includes("someone") && ++answers % 7 === 0 ? "cut" : undefined;
    const { committed, watched } = await withSdk(page, async ({ Client, Edit }) => {
      const scene = new Client({ author: "someone" }).scene("room");
      const watch = scene.watch();
      await watch.next();
      const commits = Array.from({ length: 20 }, (_, index) =>
        scene.commit(new Edit().createNode(`n${index}`, index ? { parent: `n${index - 1}` } : {})),
      );
      const seen = [];
      for await (const { changes } of watch)
        if (seen.push(...changes.map(({ nodeId }) => nodeId)) >= 20) break;
      return {
        committed: (await Promise.all(commits)).map(({ position }) => Number(position.revision)),
        watched: seen,
      };
    });
    assert.ok(answers >= 21, "at least three breaks");
    assert.deepEqual(
      committed,
      Array.from({ length: 20 }, (_, index) => index + 2),
    );
    assert.deepEqual(
      watched,
      Array.from({ length: 20 }, (_, index) => `n${index}`),
    );
  },
);

webTest(
  "a commit and a node may be larger than a message, up to the server's limit",
  { flags: ["--max-message-bytes", "6000000"] },
  async ({ open }) => {
    const outcome = await withSdk(await open("/licenses.txt"), async ({ Client, Edit }) => {
      const scene = new Client().scene("room");
      const cloud = (points) => ({
        mesh: {
          triangles: { topology: "points", positions: new Float32Array(3 * points).fill(1) },
        },
      });
      await scene.commit(new Edit().setNode("a", cloud(400_000)).setNode("b", cloud(200_000)));
      const { nodes } = (await scene.read()).scene;
      const refused = await scene
        .commit(new Edit().setNode("c", cloud(600_000)))
        .catch((error) => error.message.replace(/^\d+/, "N"));
      return [
        nodes.a.mesh.shape.value.positions.length,
        refused,
        (await scene.commit(new Edit().deleteNode("a"))).position.revision,
      ];
    });
    assert.deepEqual(outcome, [
      1_200_000,
      "N or more bytes in a message is over the limit max_message_bytes of 6000000",
      3n,
    ]);
  },
);

webTest(
  "a kiosk keeps its content in sight, and returns home",
  EMBEDDED,
  async ({ server, open }) => {
    const page = await open(embed(server, 'scene="room" within-content home-after="3"'));
    await showsRevision(page, 1);
    await page.evaluate(() =>
      document.querySelector("scenecast-view").flyTo({ target: [90, 0, 0] }),
    );
    await cameraComes(page, ({ x }) => Math.abs(x - 3.5) < 1e-3);
    await cameraComes(page, ({ x }) => Math.abs(x) < 1e-3);
    await page.evaluate(async () => {
      const view = document.querySelector("scenecast-view");
      view.limitCamera({ minPitchDegrees: -300 });
      view.flyTo({ side: "left" });
      await new Promise((resolve) => view.addEventListener("refusal", resolve));
      view.flyTo({ side: "right" });
    });
    await cameraComes(page, ({ x }) => x > 8);
    await page.evaluate(() => {
      const view = document.querySelector("scenecast-view");
      view.limitCamera({ minPitchDegrees: -30 });
      view.flyTo({ side: "top" });
    });
    await cameraComes(page, ({ y }) => Math.abs(y - 4.5) < 0.01);
  },
);
