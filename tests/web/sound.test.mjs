// Sound in the browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { eventually, showsRevision, webTest } from "./support/fixture.mjs";

// Keeps the loudest sample of each buffer that the page plays.
function listen() {
  const { start } = AudioBufferSourceNode.prototype;
  globalThis.peaks = [];
  // Playwright's own calls would count as the user's.
  Object.defineProperty(navigator, "userActivation", { value: { hasBeenActive: false } });
  AudioBufferSourceNode.prototype.start = function (when) {
    globalThis.peaks.push([0, 1].map((side) => Math.max(...this.buffer.getChannelData(side))));
    start.call(this, when);
  };
}

const plays = (page, left, right) =>
  eventually(async () => {
    const peaks = await page.evaluate(() => globalThis.peaks.splice(0).at(-1));
    return peaks && Math.abs(peaks[0] - left) < 0.02 && Math.abs(peaks[1] - right) < 0.02;
  }, `peaks of ${left} and ${right}`);

webTest(
  "the page plays a scene's sound, and a view turns it down or off",
  {},
  async ({ server, open }) => {
    const page = await open("/s/room", { before: listen });
    await showsRevision(page, 1);
    const button = page.getByRole("button", { name: "Sound" });
    assert.equal(await button.count(), 0);

    const tone = "aevalsrc=0.4*sin(2*PI*500*t)|0.1*sin(2*PI*500*t):d=1";
    execFileSync("ffmpeg", ["-v", "error", "-f", "lavfi", "-i", tone, `${server.folder}/tone.wav`]);
    await server.apply("room", {
      nodes: { song: { sound: { asset: "tone.wav", loop: true, spatial: false, bus: "music" } } },
    });
    // A browser waits for its user.
    assert.equal(await button.getAttribute("aria-pressed"), "false");
    await button.click();
    assert.equal(await button.getAttribute("aria-pressed"), "true");
    await plays(page, 0.4, 0.1);

    const override = (buses) =>
      page.evaluate(
        (buses) => document.querySelector("scenecast-view").overrideBuses(buses),
        buses,
      );
    await override({ music: { volume: 0.5 } });
    await plays(page, 0.2, 0.05);

    // Packets that pile up behind a busy page are decoded together.
    await page.evaluate(() => {
      const { decode } = AudioDecoder.prototype;
      AudioDecoder.prototype.decode = function (chunk) {
        const head = new Uint8Array(chunk.byteLength);
        chunk.copyTo(head);
        if (head[0] % 4 === 3 && head[1] % 64 > 4) globalThis.joined = true;
        decode.call(this, chunk);
      };
      globalThis.peaks.splice(0);
    });
    await eventually(() =>
      page.evaluate(() => {
        for (const end = performance.now() + 300; performance.now() < end; );
        return globalThis.joined && globalThis.peaks.length > 50;
      }),
    );
    for (const [left] of await page.evaluate(() => globalThis.peaks))
      assert(Math.abs(left - 0.2) < 0.03, left);
    await assert.rejects(override({ music: { lowpass: 1 } }), /lowpass/);

    await button.click();
    await page.evaluate(() => globalThis.peaks.splice(0));
    await server.apply("room", { nodes: { song: { sound: { volume: 0.5 } } } });
    await showsRevision(page, 3);
    assert.deepEqual(await page.evaluate(() => globalThis.peaks), []);
    await page.keyboard.press("Shift+M");
    await plays(page, 0.1, 0.025);
  },
);
