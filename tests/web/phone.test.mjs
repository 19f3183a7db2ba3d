// Fingers and the gyro, at a phone's size and density.
import assert from "node:assert/strict";
import {
  cameraComes,
  fingersOf,
  middleOf,
  PHONE,
  showsColor,
  showsRevision,
  webTest,
} from "./support/fixture.mjs";

webTest("fingers orbit, pinch, pan, select and fly", {}, async ({ open }) => {
  const page = await open("/s/room", PHONE);
  await showsRevision(page, 1);
  const box = await page.locator("scenecast-view").boundingBox();
  assert.deepEqual(
    await page.evaluate(() => [
      document.querySelector("scenecast-view").frame.info.width,
      document.documentElement.scrollWidth,
    ]),
    [780, 390],
  );
  const touch = await fingersOf(page);
  const { x, y } = await middleOf(page);
  const gesture = async (...steps) => {
    for (const [index, fingers] of steps.entries())
      await touch(index === 0 ? "touchStart" : "touchMove", ...fingers);
    // A finger that leaves at speed starts a fling, and the browser takes the next tap for stopping it.
    await page.waitForTimeout(200);
    await touch("touchEnd");
  };
  const home = async () => {
    await page.getByRole("button", { name: "Return to the scene's camera" }).tap();
    await cameraComes(page, (camera) => camera.x === 0 && camera.y === 0 && camera.z === 10);
  };

  await gesture([{ x, y }], [{ x: x - 50, y }], [{ x: x - box.height / 4, y }]);
  await cameraComes(page, (camera) => Math.abs(camera.x - 9 * Math.SQRT1_2) < 0.05);
  await home();
  const apart = (gap, down = 0) => [
    { x: x - gap, y: y + down },
    { x: x + gap, y: y + down },
  ];
  await gesture(apart(50), apart(75), apart(100));
  await cameraComes(page, (camera) => Math.abs(camera.z - 5.5) < 0.1);
  await home();
  await gesture(apart(50), apart(50, 40), apart(50, 80));
  await cameraComes(page, (camera) => camera.y > 0.8 && Math.abs(camera.z - 10) < 0.1);
  await home();
  assert.equal(await page.evaluate(() => visualViewport.scale), 1);

  await page.touchscreen.tap(x, y);
  await page.getByRole("button", { name: "Inspect" }).tap();
  await page.getByLabel("Visible").tap();
  await showsColor(page, [0x10, 0x20, 0x40]);

  await page.getByRole("button", { name: "Fly" }).tap();
  const stick = await page.locator(".thumbstick").boundingBox();
  await touch("touchStart", { x: stick.x + stick.width / 2, y: stick.y + 5 });
  await cameraComes(page, (camera) => camera.z < 9);
  await touch("touchEnd");
});

webTest("turning the phone turns the camera", {}, async ({ open }) => {
  const page = await open("/s/room", PHONE);
  await showsRevision(page, 1);
  await page.getByRole("button", { name: "Turn with the device" }).tap();
  await page.getByRole("button", { name: "Turn with the device", pressed: true }).waitFor();
  // It is upright, and turns left by 30 degrees across north.
  await page.evaluate(() => {
    for (const alpha of [350, 5, 20])
      dispatchEvent(new DeviceOrientationEvent("deviceorientation", { alpha, beta: 90, gamma: 0 }));
  });
  await cameraComes(page, ({ x, y }) => Math.abs(x - 4.5) < 0.05 && Math.abs(y) < 0.01);
});

webTest("overlays keep their size on a dense screen", {}, async ({ server, open }) => {
  await server.apply("room", {
    nodes: { badge: { overlay: { offset: [39, 0], size: [78, 50], background: "#ffffff" } } },
  });
  const page = await open("/s/room", PHONE);
  await showsRevision(page, 2);
  for (const [x, level] of [
    [0.09, [0x10, 0x20, 0x40]],
    [0.11, [255, 255, 255]],
    [0.29, [255, 255, 255]],
    [0.31, [0x10, 0x20, 0x40]],
  ])
    await showsColor(page, level, x, 0.05);
});
