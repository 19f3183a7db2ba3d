// What the tests in Chromium share.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "node:test";
import { launchChromium } from "./browser.mjs";
import { ROOT, Server, tokenOf } from "./server.mjs";

export const PHONE = {
  viewport: { width: 390, height: 780 },
  deviceScaleFactor: 2,
  isMobile: true,
  hasTouch: true,
};

/** A red cube at the origin and a green one 3 to its right, before a dark blue background. */
export const STAGE = {
  environment: { background: "#102040" },
  materials: {
    red: { baseColor: "#ff0000", unlit: true },
    green: { baseColor: "#00ff00", unlit: true },
  },
  nodes: {
    camera: { position: [0, 0, 10], camera: {} },
    crate: { mesh: { box: { size: [2, 2, 2] }, material: "red" } },
    barrel: { position: [3, 0, 0], mesh: { box: {}, material: "green" } },
  },
};

/** Asks until `ask` gives something true, and returns that. */
export async function eventually(ask, what = String(ask)) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(50)) {
    const answer = await ask();
    if (answer) return answer;
  }
  assert.fail(`it never came to pass: ${what}`);
}

/**
 * A test with a server that has the scene "room", and a browser. It fails if a page throws, or breaks its content security policy.
 * `open` takes a path or a URL, and a role to be signed in with among the options of a browser's context.
 */
export function webTest(name, serverOptions, body) {
  test(name, async () => {
    const [server, browser] = await Promise.all([Server.start(serverOptions), launchChromium()]);
    const faults = [];
    const open = async (url, { role, before, ...options } = {}) => {
      const context = await browser.newContext({
        viewport: { width: 800, height: 556 },
        ...options,
      });
      const page = await context.newPage();
      page.setDefaultTimeout(60_000);
      page.on("pageerror", (error) => faults.push(error.stack));
      page.on(
        "console",
        (message) =>
          /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
      );
      if (role)
        await page.addInitScript(
          (token) => sessionStorage.setItem("scenecast.token", token),
          tokenOf(role),
        );
      if (before) await page.addInitScript(before);
      await page.goto(new URL(url, server.url).href);
      return page;
    };
    try {
      if (!serverOptions.empty) await server.apply("room", STAGE);
      await body({ server, open });
      assert.deepEqual(faults, []);
    } catch (error) {
      console.log(`The server's log:\n${server.log}\nThe pages' faults:`, faults);
      throw error;
    } finally {
      await browser.close();
      await server.close();
    }
  });
}

export function showsRevision(page, revision) {
  return page.waitForSelector(`scenecast-view[data-state="live"][data-revision="${revision}"]`);
}

/** Red, green and blue of the view's picture, at shares of its width and height. */
export function colorAt(page, x = 0.5, y = 0.5) {
  return page.evaluate(
    ([x, y]) => {
      const canvas = document.querySelector("scenecast-view").shadowRoot.querySelector("canvas");
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy.drawImage(canvas, -Math.floor(x * canvas.width), -Math.floor(y * canvas.height));
      return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)];
    },
    [x, y],
  );
}

// With no GPU, Chromium converts video with a rounded factor, which moves a saturated colour's blue by up to 14.
export function near(color, wanted, tolerance = 4) {
  return color.every(
    (level, index) => Math.abs(level - wanted[index]) <= tolerance + (index === 2 ? 12 : 0),
  );
}

export async function showsColor(page, wanted, x = 0.5, y = 0.5) {
  let color;
  await eventually(async () => near((color = await colorAt(page, x, y)), wanted)).catch(() =>
    assert.fail(`the colour at ${x}, ${y} is ${color}, and not ${wanted}`),
  );
}

/** The camera's place in the world, in the frame on the screen. */
export function cameraOf(page) {
  return page.evaluate(() => {
    const [x, y, z] = document.querySelector("scenecast-view").frame.info.worldFromCamera.slice(12);
    return { x, y, z };
  });
}

export function cameraComes(page, holds) {
  return eventually(async () => holds(await cameraOf(page)), String(holds));
}

/** In the window. */
export async function middleOf(page) {
  const box = await page.locator("scenecast-view").boundingBox();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

export async function drag(page, from, by, options) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down(options);
  await page.mouse.move(from.x + by.x, from.y + by.y, { steps: 6 });
  await page.mouse.up(options);
}

/** `touch("touchStart", a, b)` puts fingers down. */
export async function fingersOf(page) {
  const session = await page.context().newCDPSession(page);
  return (type, ...touchPoints) =>
    session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: touchPoints.map((point, id) => ({ ...point, id })),
    });
}

/** Drops files or folders of this machine on the page, as a person would. */
export async function drop(page, ...files) {
  const session = await page.context().newCDPSession(page);
  const event = { x: 200, y: 200, data: { items: [], files, dragOperationsMask: 1 } };
  await eventually(async () => {
    await session.send("Input.dispatchDragEvent", { ...event, type: "dragEnter" });
    if (await page.waitForSelector(".drop-zone", { timeout: 500 }).catch(() => false)) return true;
    await session.send("Input.dispatchDragEvent", { ...event, type: "dragCancel" });
    return false;
  });
  await session.send("Input.dispatchDragEvent", { ...event, type: "drop" });
}

/** Where in the window a point of the world shows. */
export function placeOf(page, [x, y, z]) {
  return withSdk(
    page,
    ({ toScreen }, point) => {
      const view = document.querySelector("scenecast-view");
      const box = view.getBoundingClientRect();
      const pixel = toScreen(view.frame.info, point);
      return { x: box.x + pixel.x, y: box.y + pixel.y };
    },
    { x, y, z },
  );
}

/** Writes the examples' models, and returns the path of one. */
export function exampleModel(server, name) {
  execFileSync("/usr/bin/python3", [
    `${ROOT}/client-sdk/examples/web/make_models.py`,
    server.folder,
  ]);
  return `${server.folder}/${name}.glb`;
}

/** Runs `body` in a page, with the SDK's exports and `argument`. */
export function withSdk(page, body, argument) {
  return page.evaluate(
    `import("/scenecast.js").then((sdk) => (${body})(sdk, ${JSON.stringify(argument)}))`,
  );
}
