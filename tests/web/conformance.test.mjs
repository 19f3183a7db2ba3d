// Runs tests/conformance/cases.json, as the C++ and Python SDKs do.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { webTest, withSdk } from "./support/fixture.mjs";
import { ROOT } from "./support/server.mjs";

const CASES = JSON.parse(readFileSync(`${ROOT}/tests/conformance/cases.json`, "utf8"));

// It runs in the page.
async function run({ Client, v1, rayThrough, toScreen }, one) {
  const client = new Client();
  const scene = await client.openScene(one.name);
  const apply = (file) =>
    scene.apply(new File([typeof file === "string" ? file : JSON.stringify(file)], "scene.json"));
  for (const file of one.files ?? []) await apply(file);
  const refusal =
    one.refused &&
    (await apply(one.refused.file).catch(({ code, reason, message }) => ({
      code,
      reason,
      message,
    })));
  const { fromJson, toJson } = window.protobuf;
  const scenes = [(await scene.read()).scene, fromJson(v1.SceneSchema, one.stored)].map((message) =>
    toJson(v1.SceneSchema, message),
  );
  if (!one.pixel) return { refusal, scenes };
  const { info, depth, ids, nodes } = await scene.render({
    shot: { width: 64, height: 48 },
    depth: true,
    ids: true,
  });
  const index = one.pixel.y * 64 + one.pixel.x;
  const [x, y, z] = one.projects.point;
  const pixel = toScreen(info, { x, y, z });
  const { direction } = rayThrough(info, pixel);
  const length = Math.hypot(x, y, z);
  const numbers = [
    depth[index],
    pixel.x,
    pixel.y,
    direction.x * length,
    direction.y * length,
    direction.z * length,
  ];
  return { scenes, node: nodes[ids[index] - 1], numbers };
}

webTest("the conformance cases", {}, async ({ open }) => {
  const page = await open("/");
  const { outputFiles } = await build({
    stdin: {
      contents: 'import * as all from "@bufbuild/protobuf"; window.protobuf = all;',
      resolveDir: `${ROOT}/client-sdk/web`,
    },
    bundle: true,
    write: false,
  });
  await page.evaluate(outputFiles[0].text);
  for (const one of CASES) {
    const { refusal, scenes, node, numbers } = await withSdk(page, run, one);
    assert.deepEqual(scenes[0], scenes[1], one.name);
    if (one.refused) {
      const { code, reason = refusal.reason, mentions } = one.refused;
      assert.deepEqual([one.name, refusal.code, refusal.reason], [one.name, code, reason]);
      assert.ok(refusal.message.includes(mentions), `${one.name}: ${refusal.message}`);
    }
    if (!one.pixel) continue;
    assert.equal(node, one.pixel.node, one.name);
    for (const [i, wanted] of [
      one.pixel.depth,
      ...one.projects.to,
      ...one.projects.point,
    ].entries())
      assert.ok(Math.abs(numbers[i] - wanted) < 1e-3, `${one.name}: ${numbers}`);
  }
});
