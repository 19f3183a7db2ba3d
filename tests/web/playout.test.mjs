// When the page plays each packet and shows each frame, on a simulated network and with no browser.
// tests/audio/playout_test.cc does the like for the desktop viewer.
import assert from "node:assert/strict";
import { test } from "node:test";
import { build } from "esbuild";
import { ROOT } from "./support/server.mjs";

const { outputFiles } = await build({
  entryPoints: [`${ROOT}/client-sdk/web/src/view/playout.ts`],
  format: "esm",
  write: false,
});
const { Playout } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

const near = (actual, expected, tolerance = 1e-9) =>
  assert(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);

/** Plays 3.96 seconds, and returns the delay at the end. The two give each one's delay by its time. */
function delayAtEnd(ofSound, ofPicture) {
  const playout = new Playout();
  let busyUntil = 0;
  for (let packet = 0; packet < 396; packet++) {
    const time = packet / 100;
    const now = time + ofSound(time);
    if (ofPicture) playout.noteFrame(now - ofPicture(time), now);
    const start = playout.startOf(time, now, busyUntil);
    if (start !== undefined) busyUntil = start + 0.01;
  }
  return busyUntil - 3.96;
}

test("sound waits for a slow picture", () => {
  for (const picture of [0.08, 0.3])
    near(
      delayAtEnd(
        () => 0.02,
        () => picture,
      ),
      picture,
      0.021,
    );
});

test("one stall leaves no delay behind, but stalls that recur are waited for", () => {
  // Each lasts 0.3 seconds, and the last ends at 3.8.
  const stalls = (secondsBetween) => (time) => {
    const left = (3.8 - time + 1e-6) % secondsBetween;
    return 0.02 + (left > 0 && left < 0.3 ? left : 0);
  };
  assert(delayAtEnd(stalls(100)) < 0.06);
  assert(delayAtEnd(stalls(0.5)) > 0.2);
});

test("the picture waits for slower sound, and only while there is sound", () => {
  const playout = new Playout();
  assert.equal(playout.holdOf(1, 1.02), 0);
  const delay = playout.startOf(1, 1.1, 0) - 1;
  // It ends 30 ms ahead of its sound.
  near(playout.holdOf(1.1, 1.12), delay - 0.02 - 0.03);
  assert.equal(playout.holdOf(1.1, 1.3), 0, "the picture is the slower");
  assert.equal(playout.holdOf(1.5, 1.12), 0.15, "the longest hold");
  assert.equal(playout.holdOf(500, 1.12), 0, "the scene's clock has jumped");
  assert(playout.holdOf(10, 10.02) > 0);
  assert.equal(playout.holdOf(12, 12.02), 0, "it has been silent for ten seconds");
});

test("a picture that was slow during the last sound is not held once it is quick", () => {
  const playout = new Playout();
  for (let frame = 0; frame < 10; frame++) playout.noteFrame(frame / 10, frame / 10 + 0.3);
  near(playout.startOf(1.2, 1.22, 0), 1.5, 0.03);
  assert.equal(playout.holdOf(2, 2.02), 0);
});
