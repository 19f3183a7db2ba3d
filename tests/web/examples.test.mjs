// The configurator and the design review of client-sdk/examples/web, from end to end.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, extname } from "node:path";
import {
  cameraOf,
  colorAt,
  drag,
  eventually,
  exampleModel,
  middleOf,
  webTest,
} from "./support/fixture.mjs";
import { ROOT, tokenOf } from "./support/server.mjs";

const TYPES = { ".html": "text/html", ".css": "text/css", ".mjs": "text/javascript" };
let serverUrl;
const site = createServer(({ url }, response) => {
  const path = `${ROOT}/client-sdk/examples/web/${basename(url)}`;
  if (!existsSync(path)) return response.writeHead(404).end();
  response.setHeader("Content-Type", TYPES[extname(url)]);
  response.end(readFileSync(path, "utf8").replace("http://127.0.0.1:8421", serverUrl));
});
await once(site.listen(0, "127.0.0.1").unref(), "listening");
const SITE = `http://127.0.0.1:${site.address().port}`;
const OPTIONS = { empty: true, tokens: true, flags: ["--web-origin", SITE] };
const SMALL = { viewport: { width: 640, height: 400 } };

/** The part that the page's picture shows at a point of the world. */
function partAt(page, [x, y, z]) {
  return page.evaluate(
    async (point) => {
      const { toScreen } = await import("scenecast");
      const view = document.querySelector("scenecast-view");
      return view.frame && (await view.pick(toScreen(view.frame.info, point))).part;
    },
    { x, y, z },
  );
}

const shows = (page, point, part) =>
  eventually(async () => (await partAt(page, point)) === part, `${part} is at ${point}`);

webTest(
  "visitors configure a sofa privately, and save a picture",
  OPTIONS,
  async ({ server, open }) => {
    serverUrl = server.url;
    await server.cli("import", "shop", exampleModel(server, "sofa"));
    const address = `${SITE}/configurator.html#${await server.share("shop")}`;
    const before = await server.get("shop");
    const [first, second] = [await open(address, SMALL), await open(address, SMALL)];
    const strongest = (color) => color.indexOf(Math.max(...color));
    const pillow = [0.64, 0.7, 0.02];
    await shows(first, pillow, "pillow-right");

    await first.getByLabel("Fabric").fill("#c02020");
    await first.getByLabel("Pillows").uncheck();
    await second.getByLabel("Fabric").fill("#2020c0");
    await shows(first, pillow, "rest-right");
    await eventually(async () => strongest(await colorAt(second)) === 2);
    assert.equal(strongest(await colorAt(first)), 0);
    assert.equal(await partAt(second, pillow), "pillow-right");
    assert.deepEqual(await server.get("shop"), before);

    const download = first.waitForEvent("download", { timeout: 200_000 });
    await first.getByRole("button", { name: "Save a picture" }).click();
    const png = readFileSync(await (await download).path()).toString("base64");
    const { width, corner, middle } = await first.evaluate(async (png) => {
      const image = await createImageBitmap(
        await (await fetch(`data:image/png;base64,${png}`)).blob(),
      );
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      const at = (x, y) => [...context.getImageData(x, y, 1, 1).data];
      return {
        width: image.width,
        corner: at(0, 0),
        middle: at(image.width / 2, image.height / 2),
      };
    }, png);
    assert.deepEqual(
      [width, corner[3], middle[3], strongest(middle.slice(0, 3))],
      [3000, 0, 255, 0],
    );
    assert.equal(await first.locator("output").textContent(), "");
  },
);

webTest("two people review a building", OPTIONS, async ({ server, open }) => {
  serverUrl = server.url;
  await server.cli("import", "building", exampleModel(server, "building"), "--look", "none");
  await server.apply("building", {
    nodes: { camera: { position: [0, 30, 20], lookAt: [0, 6, 0], camera: {} } },
  });
  const join = (name) => open(`${SITE}/review.html#name=${name}&token=${tokenOf("editor")}`, SMALL);
  const [first, second] = [await join("First"), await join("Second")];
  const floor = [2, 6.15, -0.5];
  await shows(first, floor, "slab-3");
  await first.getByLabel("Ghost storey").fill("3");
  await shows(first, floor, "slab-2");
  await second.getByLabel("Cut at").fill("1");
  await shows(second, floor, "slab-0");
  assert.equal(await partAt(first, floor), "slab-2");

  const middle = await middleOf(first);
  await first.mouse.click(middle.x + 25, middle.y - 8);
  await second.locator(".pointer", { hasText: "First" }).waitFor();
  await first.getByLabel("Note").fill("<b>Too thin</b>");
  await first.keyboard.press("Enter");
  await second.getByRole("button", { name: "First: <b>Too thin</b>" }).waitFor();
  const [{ note }] = Object.values((await server.get("building")).nodes).filter(
    (node) => node.note,
  );
  assert.match(note.target, /^building\/\w+-2/);

  await second.getByRole("button", { name: "First", exact: true }).click();
  await drag(first, middle, { x: 120, y: 0 });
  await eventually(async () => {
    const [one, other] = [await cameraOf(first), await cameraOf(second)];
    return one.x < -10 && Math.hypot(one.x - other.x, one.y - other.y, one.z - other.z) < 0.01;
  });
  assert.equal(await partAt(second, [2, 0.15, 2]), "slab-0", "following leaves one's own section");
});
