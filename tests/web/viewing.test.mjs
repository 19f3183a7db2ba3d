// Looking at a scene: the picture, the camera and the page around them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { HOME_NETWORK } from "./support/browser.mjs";
import {
  cameraComes,
  cameraOf,
  colorAt,
  drag,
  eventually,
  middleOf,
  near,
  showsColor,
  showsRevision,
  webTest,
} from "./support/fixture.mjs";

const infoOf = (page) =>
  page.evaluate(() => {
    const { width, height, codec } = document.querySelector("scenecast-view").frame.info;
    return { width, height, codec };
  });
const [H264, JPEG] = [1, 2];

webTest(
  "a scene opens from the list, shows its colours, and follows edits and its size",
  {},
  async ({ server, open }) => {
    const page = await open("/");
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.waitForSelector(".card img");
    await page.getByRole("link", { name: "room" }).click();
    await showsRevision(page, 1);
    assert.deepEqual(await infoOf(page), { width: 800, height: 500, codec: H264 });
    await showsColor(page, [255, 0, 0]);
    await showsColor(page, [0x10, 0x20, 0x40], 0.05, 0.05);

    await server.apply("room", { materials: { red: { baseColor: "#808080" } } });
    await showsRevision(page, 2);
    assert.ok(near(await colorAt(page), [128, 128, 128], 6));
    await page.getByText(/revision 2 · \d+ ms/).waitFor();

    await page.setViewportSize({ width: 901, height: 457 });
    await eventually(async () => (await infoOf(page)).width === 901);
    assert.equal((await infoOf(page)).height, 401);
    await showsColor(page, [0x10, 0x20, 0x40], 0.9999, 0.9999);
    assert.deepEqual(
      requests.filter((url) => !url.replace("blob:", "").startsWith(server.url)),
      [],
    );

    const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("p")]);
    assert.equal(download.suggestedFilename(), "room-2.png");
    assert.equal(readFileSync(await download.path()).readUInt32BE(16), 901);
    await page.getByRole("button", { name: "Full screen" }).click();
    await page.waitForFunction(() => document.fullscreenElement);
  },
);

webTest("the mouse, the keys and a gamepad move the camera", {}, async ({ open }) => {
  const page = await open("/s/room", {
    before: () => {
      window.pad = { index: 0, axes: [0, 0, 0, 0], buttons: [] };
      navigator.getGamepads = () => [null, window.pad];
    },
  });
  await showsRevision(page, 1);
  const middle = await middleOf(page);
  const distance = ({ x, y, z }) => Math.hypot(x, y, z - 1);
  const home = async () => {
    await page.keyboard.press("r");
    await cameraComes(page, ({ x, y, z }) => x === 0 && y === 0 && z === 10);
  };

  // Half the picture's height is a quarter turn, about the surface in its middle.
  await drag(page, middle, { x: -250, y: 0 });
  await cameraComes(page, ({ x, z }) => Math.abs(x - 9) < 0.05 && Math.abs(z - 1) < 0.05);
  await home();
  await drag(page, middle, { x: 0, y: 100 }, { button: "right" });
  await cameraComes(page, ({ y, z }) => y > 1.6 && Math.abs(z - 10) < 0.01);
  await home();
  await page.mouse.move(middle.x, middle.y);
  await page.mouse.wheel(0, -100);
  await cameraComes(page, (camera) => Math.abs(distance(camera) - 9 * 0.88) < 0.01);
  await home();

  for (const [key, moved] of [
    ["ArrowLeft", ({ x }) => x > 0.5],
    ["Minus", ({ z }) => z > 11],
  ]) {
    await page.keyboard.down(key);
    await cameraComes(page, moved);
    await page.keyboard.up(key);
    await home();
  }
  await page.evaluate(() => (window.pad.axes[3] = 1));
  await cameraComes(page, ({ y }) => y > 1);
  await page.evaluate(
    () =>
      new Promise(
        (done) => (
          (window.pad.axes[3] = 0.1),
          requestAnimationFrame(() => requestAnimationFrame(done))
        ),
      ),
  );
  await home();

  await page.keyboard.press("v");
  await cameraComes(page, ({ x, z }) => Math.abs(x - 1.25) < 0.01 && z > 5 && z < 8);
  await page.keyboard.press("f");
  const before = await cameraOf(page);
  await page.keyboard.down("e");
  await cameraComes(page, ({ x, y }) => y > 1 && Math.abs(x - before.x) < 0.01);
});

webTest(
  "over plain HTTP on a home network it uses JPEG, and still uploads",
  { flags: ({ port }) => ["--web-url", `http://${HOME_NETWORK}:${port}`] },
  async ({ server, open }) => {
    const page = await open(`http://${HOME_NETWORK}:${server.port}/s/room`);
    assert.deepEqual(await page.evaluate(() => [typeof VideoDecoder, typeof crypto.subtle]), [
      "undefined",
      "undefined",
    ]);
    await showsRevision(page, 1);
    assert.equal((await infoOf(page)).codec, JPEG);
    await showsColor(page, [255, 0, 0]);
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser"),
      page.getByRole("button", { name: "Add a model" }).click(),
    ]);
    await chooser.setFiles(server.write("sail.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
    await showsRevision(page, 2);
    assert.equal((await server.get("room")).nodes.sail.position[2].toFixed(2), "1.00");
  },
);

webTest(
  "a video decoder that fails, or holds frames back, gives way to JPEG",
  {},
  async ({ open }) => {
    const failing = () =>
      (VideoDecoder.prototype.decode = () => {
        throw new Error("broken");
      });
    const holding = () => (VideoDecoder.prototype.decode = () => undefined);
    for (const before of [failing, holding]) {
      const page = await open("/s/room", { before });
      await showsRevision(page, 1);
      assert.equal((await infoOf(page)).codec, JPEG);
    }
  },
);

webTest(
  "a hidden tab gets no frames, and catches up when it shows",
  {},
  async ({ server, open }) => {
    const page = await open("/s/room");
    const witness = await open("/s/room");
    await showsRevision(page, 1);
    // A headless browser hides no tab by itself.
    const hide = (hidden) =>
      page.evaluate(async (value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
        // Its answer comes after the server has taken the pause.
        await document.querySelector("scenecast-view").pick({ x: 100, y: 100 });
      }, hidden);
    await hide(true);
    for (const revision of [2, 3]) {
      await server.apply("room", { nodes: { crate: { position: [0, revision, 0] } } });
      await showsRevision(witness, revision);
    }
    assert.equal(await page.getAttribute("scenecast-view", "data-revision"), "1");
    await page.evaluate(() =>
      document.querySelector("scenecast-view").waitFor({ epoch: 0n, revision: 3n, tick: 0n }),
    );
    await server.apply("room", { nodes: { later: {} } });
    await hide(false);
    await showsRevision(page, 4);
  },
);

webTest(
  "names stay text, every control has a label, and the theme follows the system",
  {},
  async ({ server, open }) => {
    const name = `<img src=x onerror="alert(1)">`;
    await server.apply("room", { nodes: { [name]: { data: { note: "<script>" } } } });
    await server.cli("checkpoint", "room", name);
    await open("/s/room", {
      before: `localStorage.setItem("scenecast.name", ${JSON.stringify(name)})`,
    });
    const page = await open("/s/room");
    await showsRevision(page, 2);
    const unlabelled = async () =>
      (await page.locator("body").ariaSnapshot()).match(
        /^ *- '?(button|link|textbox|searchbox|spinbutton|slider|checkbox|combobox|tab|tree|treeitem|application)(?![a-z]| ").*/gm,
      );

    // From the keyboard alone.
    await page.keyboard.press("n");
    await page.getByRole("treeitem").first().waitFor();
    for (let presses = 0; presses < 9; presses++) await page.keyboard.press("Tab");
    await page.keyboard.press("ArrowDown");
    await page.getByRole("heading", { name }).waitFor();
    await page.getByLabel("Position X").waitFor();
    assert.equal(await unlabelled(), null);
    await page.getByRole("tab", { name: "Nodes" }).focus();
    for (const heading of ["For you alone", "Viewpoints"]) {
      await page.keyboard.press("ArrowRight");
      await page.getByText(heading).waitFor();
      assert.equal(await unlabelled(), null);
    }
    for (const list of ["Checkpoints", "Others who are here"]) {
      await page.keyboard.press("ArrowRight");
      await page.getByRole("list", { name: list }).locator("strong").getByText(name).waitFor();
      assert.equal(await unlabelled(), null);
    }
    assert.equal(await page.locator("img").count(), 0);

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
    const headers = (await page.request.get(server.url)).headers();
    assert.match(headers["content-security-policy"], /^default-src 'none'; script-src 'self';/);
    assert.equal(headers["referrer-policy"], "no-referrer");
  },
);
