// The two example worlds are playable in the page.
import assert from "node:assert/strict";
import {
  cameraComes,
  cameraOf,
  eventually,
  fingersOf,
  middleOf,
  PHONE,
  webTest,
} from "./support/fixture.mjs";

const SMALL = { viewport: { width: 770, height: 300 } };

async function enter({ server, open }, name, options) {
  await server.apply(name, {});
  server.play(name);
  const page = await open(`/s/${name}`, options);
  await page.waitForFunction(
    () => document.querySelector("scenecast-view")?.frame?.info.position.revision > 0n,
  );
  return page;
}

webTest("the sandbox takes its buttons and its keys", { empty: true }, async (context) => {
  const page = await enter(context, "sandbox", SMALL);
  const gravity = async () =>
    JSON.stringify((await context.server.get("sandbox", "--tag", "none")).physics?.gravity);
  await eventually(async () =>
    Object.hasOwn(
      (await context.server.get("sandbox", "--component", "overlay")).nodes ?? {},
      "Gravity",
    ),
  );
  // Each impact's sound is one more revision.
  await page.waitForFunction(
    (revision) => document.querySelector("scenecast-view").frame.info.position.revision >= revision,
    JSON.parse(await context.server.cli("list", "--json"))[0].revision,
  );
  const before = await gravity();
  await page.mouse.click(385, 270);
  await eventually(async () => (await gravity()) !== before);
  await page.keyboard.press("4");
  await eventually(async () => (await gravity()) === before);
});

const seated = (page) =>
  page.waitForFunction(() => document.querySelector("scenecast-view").frame.info.seat);
const facingOf = (page) =>
  page.evaluate(() => document.querySelector("scenecast-view").frame.info.worldFromCamera[8]);

webTest(
  "the voxel world captures the mouse, and takes the keys that are otherwise the page's",
  { empty: true },
  async (context) => {
    const page = await enter(context, "voxels", SMALL);
    await seated(page);
    const middle = await middleOf(page);
    await page.mouse.click(middle.x, middle.y);
    await page.waitForFunction(() => document.pointerLockElement);
    const start = await cameraOf(page);
    await page.keyboard.down("s");
    await cameraComes(page, ({ z }) => z > start.z + 0.1);
    await page.keyboard.up("s");
    await page.mouse.move(middle.x + 100, middle.y, { steps: 4 });
    await eventually(async () => Math.abs(await facingOf(page)) > 0.1);
    await page.keyboard.press("n");
    assert.equal(await page.getByRole("tree").count(), 0);
  },
);

webTest("the voxel world is played with fingers", { empty: true }, async (context) => {
  const page = await enter(context, "voxels", { ...PHONE, deviceScaleFactor: 1 });
  await seated(page);
  const touch = await fingersOf(page);
  const { x, y } = await middleOf(page);
  await touch("touchStart", { x, y });
  for (const step of [40, 100]) await touch("touchMove", { x: x + step, y });
  await touch("touchEnd");
  await eventually(async () => (await facingOf(page)) < -0.1);
  const start = await cameraOf(page);
  const box = await page.locator("scenecast-view").boundingBox();
  await eventually(async () => {
    await touch("touchStart", { x: 56, y: box.y + box.height - 110 });
    await page.waitForTimeout(400);
    await touch("touchEnd");
    return Math.abs((await cameraOf(page)).z - start.z) > 0.1;
  });
});
