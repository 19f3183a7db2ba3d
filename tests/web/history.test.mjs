// A scene's past, in the viewer's timeline and in the SDK.
import assert from "node:assert/strict";
import {
  cameraOf,
  drag,
  eventually,
  middleOf,
  showsColor,
  showsRevision,
  webTest,
  withSdk,
} from "./support/fixture.mjs";

const HISTORY = { name: "History", exact: true };
const paint = (server, baseColor) => server.apply("room", { materials: { red: { baseColor } } });

webTest(
  "the timeline scrubs through the past from one camera, and restores a revision",
  { tokens: true },
  async ({ server, open }) => {
    await paint(server, "#0000ff");
    await paint(server, "#ffff00");
    const page = await open("/s/room", { role: "editor" });
    await showsRevision(page, 3);
    await drag(page, await middleOf(page), { x: 30, y: 0 });
    await page.getByRole("button", HISTORY).click();
    const slider = page.getByRole("slider", { name: "Revision", exact: true });
    await slider.fill("1");
    await showsRevision(page, 1);
    await showsColor(page, [255, 0, 0]);
    assert.ok(Math.abs((await cameraOf(page)).x) > 0.5, "the camera stays where it was turned to");
    assert.equal(await page.getByRole("button", { name: "Undo" }).count(), 0);

    await paint(server, "#ffffff");
    await page.getByRole("button", { name: "Later" }).click();
    await page.getByText("admin changed red, just now").waitFor();
    await showsColor(page, [0, 0, 255]);
    await page.getByRole("button", { name: "Restore" }).click();
    await showsRevision(page, 5);
    await showsColor(page, [0, 0, 255]);

    // A revision that has gone meanwhile is reported, and the view goes on.
    await server.cli("purge", "room");
    const refusal = await page.evaluate(() =>
      document
        .querySelector("scenecast-view")
        .seek(1)
        .catch((error) => error.reason),
    );
    assert.equal(refusal, "REVISION_GONE");
    await paint(server, "#00ffff");
    await showsColor(page, [0, 255, 255]);

    const viewer = await open("/s/room", { role: "viewer" });
    await showsRevision(viewer, 6);
    assert.equal(await viewer.getByRole("button", HISTORY).count(), 0);
  },
);

webTest(
  "the SDK reads, renders and lists the past, and an idle client keeps its undo",
  { flags: ["--connection-idle-seconds", "2"] },
  async ({ server, open }) => {
    const page = await open("/");
    const found = await withSdk(page, async ({ Client, Edit }) => {
      const scene = (window.kept = new Client({ author: "ada" }).scene("room"));
      await scene.commit(new Edit().deleteNode("crate"));
      const { info } = await scene.render({ shot: { width: 16, height: 16 }, moment: 1 });
      const [last] = (await scene.listRevisions({ node: "crate" })).revisions;
      const view = document.createElement("scenecast-view");
      view.setAttribute("scene", "room");
      view.setAttribute("revision", "1");
      document.body.prepend(view);
      return [
        Object.keys((await scene.read({}, info.position)).scene.nodes).sort(),
        last.author,
        String((await view.waitFor(undefined)).info.position.revision),
      ];
    });
    assert.deepEqual(found, [["barrel", "camera", "crate"], "ada", "1"]);
    const later = (await server.stat("sweeps")) + 5;
    await eventually(async () => (await server.stat("sweeps")) >= later);
    await withSdk(page, async ({ Edit }) => void (await window.kept.commit(new Edit().undo())));
    assert.ok((await server.get("room")).nodes.crate);
  },
);
