// The viewer's parts and review tools.
import assert from "node:assert/strict";
import {
  cameraComes,
  drag,
  eventually,
  exampleModel,
  placeOf,
  showsRevision,
  webTest,
  withSdk,
} from "./support/fixture.mjs";

const WIDE = { viewport: { width: 1000, height: 700 } };

async function click(page, point) {
  const { x, y } = await placeOf(page, point);
  await page.mouse.click(x, y);
}

async function openTab(page, name) {
  if (!(await page.getByRole("tablist").isVisible()))
    await page.getByRole("button", { name: "Side panel" }).click();
  await page.getByRole("tab", { name }).click();
  await page.waitForFunction(
    () => document.querySelector("scenecast-view").frame?.info.width === 670,
  );
}

async function shows(page, point, name) {
  const pick = ({ nameOf }, place) =>
    document.querySelector("scenecast-view").pick(place).then(nameOf);
  await eventually(async () => {
    const found = await withSdk(page, pick, await placeOf(page, point));
    return name instanceof RegExp ? name.test(found) : found === name;
  }, name);
}

async function importBuilding(server) {
  await server.cli("import", "site", exampleModel(server, "building"), "--look", "none");
  await server.apply("site", { nodes: { camera: { position: [0, 4.5, 30], camera: {} } } });
}

webTest(
  "parts are selected, searched, and hidden for one viewer alone",
  { empty: true },
  async ({ server, open }) => {
    await importBuilding(server);
    const [page, other] = [await open("/s/site", WIDE), await open("/s/site", WIDE)];
    await openTab(page, "Nodes");
    await openTab(other, "People");
    const wall = [0, 4.5, 4.1];
    await click(page, wall);
    await page.getByRole("treeitem", { name: "wall-1-8", selected: true }).waitFor();
    await page.getByLabel("Properties").getByText("3 m × 2.7 m × 200 mm").waitFor();
    await page.keyboard.press("h");
    await shows(page, wall, "building/wall-1-7");
    await shows(other, wall, "building/wall-1-8");
    await page.getByLabel("Search nodes").fill("HEAT");
    await eventually(
      async () => (await page.getByRole("treeitem", { name: "pipe" }).count()) === 8,
    );

    await openTab(page, "Review");
    await page.getByLabel("Property").fill("story");
    await page.getByText('did you mean "storey"?').waitFor();
    await page.getByLabel("Property").fill("storey");
    await page.getByLabel("Value").fill("2");
    await page.getByText("18 parts of building").waitFor();
    await page.getByRole("button", { name: "Isolate" }).click();
    await shows(page, wall, "");
    await page.getByRole("button", { name: "Show all" }).click();
    await shows(page, wall, "building/wall-1-8");
    await page.keyboard.press("Escape");
    await page.getByRole("button", { name: "Cut Z" }).click();
    await page.getByRole("slider", { name: "Plane 1" }).fill("-1");
    await shows(page, wall, "building/wall-1-6");
    await shows(other, wall, "building/wall-1-8");
    await showsRevision(page, 2);
  },
);

webTest(
  "notes and viewpoints are stored, and their links open at them",
  { empty: true, tokens: true },
  async ({ server, open }) => {
    await importBuilding(server);
    const editor = { ...WIDE, role: "editor" };
    const page = await open("/s/site", editor);
    await openTab(page, "Notes");
    await page.getByRole("button", { name: "Add a note" }).click();
    await click(page, [8, 1.5, 4.1]);
    await page.getByLabel("Note on building/wall-0-14").fill("Move this");
    await page.keyboard.press("Enter");
    const note = await page.getByRole("link", { name: "Move this" }).getAttribute("href");
    await click(page, [0, 4.5, 4.1]);
    await page.locator(".selection").getByText("wall-1-8").waitFor();
    await page.keyboard.press("i");
    await page.locator(".cube").getByText("Front").click();
    await page.keyboard.press("4");
    await cameraComes(page, ({ x, z }) => x > 20 && Math.abs(z - 4.1) < 1e-3);
    await page.getByLabel("Name this viewpoint").fill("One wall");
    await page.keyboard.press("Enter");
    const viewpoint = await page.getByRole("link", { name: "One wall" }).getAttribute("href");

    const secret = new URL(await server.share("site")).hash;
    for (const visitor of [
      await open(viewpoint, { role: "viewer" }),
      await open(viewpoint + secret),
    ]) {
      await showsRevision(visitor, 4);
      await cameraComes(visitor, ({ x }) => x > 20);
      await shows(visitor, [1.5, 4.5, 4], "building/wall-1-8");
      await shows(visitor, [1.5, 1.5, 3.5], "");
      await visitor.keyboard.press("u");
      await shows(visitor, [1.5, 1.5, 3.5], /^building/);
    }
    const stray = await open(`${server.url}/s/site?viewpoint=gone${secret}`);
    await stray.getByRole("alert").getByText("gone").waitFor();
    await shows(stray, [8, 1.5, 4.1], "building/wall-0-14");
    const reader = await open(note, editor);
    await reader.locator(".selection").getByText("building/wall-0-14").waitFor();
    await cameraComes(reader, ({ x }) => Math.abs(x - 8) < 0.1);
    await server.cli("import", "site", `${server.folder}/sofa.glb`, "--node", "building");
    await reader.getByText("its part is gone").waitFor();
    await reader.locator(".selection").getByText("wall-0-14").waitFor({ state: "detached" });
  },
);

webTest("distances and angles snap to corners", {}, async ({ open }) => {
  const page = await open("/s/room");
  await showsRevision(page, 1);
  await page.getByRole("button", { name: "Measure" }).click();
  for (const [index, corner] of [
    [-0.94, -0.94, 1],
    [0.95, 0.93, 1],
    [0.93, -0.96, 1],
  ].entries()) {
    await click(page, corner);
    await page.locator(".measurement > g:not(.mark)").nth(index).waitFor({ state: "attached" });
  }
  for (const text of ["2.828 m", "2 m", "45.0°"])
    await page.getByText(text, { exact: true }).waitFor();
});

webTest(
  "a drag of a handle is one undo step, and a lock refuses it",
  {},
  async ({ server, open }) => {
    const page = await open("/s/room");
    await showsRevision(page, 1);
    const crate = async () => (await server.get("room")).nodes.crate;
    const near = (values, wanted) =>
      values?.every((value, i) => Math.abs(value - wanted[i]) < 0.02);
    const middle = await placeOf(page, [0, 0, 0]);
    const metre = (await placeOf(page, [1, 0, 0])).x - middle.x;
    const dragHandle = async (tool, from, by) => {
      await page.getByRole("button", { name: `${tool} handles` }).click();
      await page.locator(".handle").first().waitFor({ state: "attached" });
      await drag(page, { x: middle.x + from.x, y: middle.y + from.y }, by);
    };
    const undo = async (field) => {
      await page.keyboard.press("Control+z");
      await eventually(async () => !(await crate())[field], `one undo takes back the ${field}`);
      await eventually(async () => {
        const box = await page.locator(".handle.x .grip").boundingBox();
        return Math.abs(box.x - middle.x) < 30;
      });
    };
    await click(page, [0, 0, 1]);
    await dragHandle("Move", { x: 50, y: 0 }, { x: -2 * metre, y: 30 });
    await eventually(async () => near((await crate()).position, [-2, 0, 0]));
    await undo("position");
    await dragHandle("Scale", { x: 0, y: -40 }, { x: 0, y: -40 });
    await eventually(async () => near((await crate()).scale, [1, 2, 1]));
    await undo("scale");
    await dragHandle("Turn", { x: 57, y: -57 }, { x: -114, y: 0 });
    await eventually(async () =>
      near((await crate()).rotation, [0, 0, Math.SQRT1_2, Math.SQRT1_2]),
    );

    const lock = ({ Client, Edit }) =>
      new Client()
        .scene("room")
        .commit(new Edit().lockNode("crate", 60))
        .then(
          () => true,
          () => false,
        );
    await eventually(() => withSdk(page, lock), "the drag's end frees the node");
    const locked = await crate();
    await dragHandle("Move", { x: 50, y: 0 }, { x: 100, y: 0 });
    await page.getByRole("alert").getByText(/lock/).waitFor();
    assert.deepEqual(await crate(), locked);
  },
);

webTest("one follows another's camera, and sees their pointer", {}, async ({ open }) => {
  const leader = await open("/s/room", {
    before: 'localStorage.setItem("scenecast.name", "Leader")',
  });
  const page = await open("/s/room", WIDE);
  await openTab(page, "People");
  await page.getByRole("button", { name: "Follow Leader" }).click();
  await showsRevision(leader, 1);
  await click(leader, [3, 0, 0.5]);
  await page.locator(".markup").getByText("Leader").waitFor();
  await leader.locator(".selection").getByText("barrel").waitFor();
  await leader.keyboard.press("v");
  await cameraComes(page, ({ x, z }) => Math.abs(x - 3) < 1e-3 && z < 3);
  await drag(page, { x: 300, y: 300 }, { x: 300, y: 0 }, { button: "right" });
  await page.getByText("Following Leader").waitFor({ state: "detached" });
  await cameraComes(page, ({ x }) => x < 2.5);
});

webTest("the tree fetches only what is in sight of 100,000 parts", {}, async ({ server, open }) => {
  const nodes = Array.from({ length: 100_000 }, (_, index) => ({ name: `bolt ${index}` }));
  const file = { asset: { version: "2.0" }, nodes, scenes: [{ nodes: [...nodes.keys()] }] };
  await server.cli("import", "room", server.write("plant.gltf", JSON.stringify(file)));
  const page = await open("/s/room", WIDE);
  await openTab(page, "Nodes");
  let bytes = 0;
  server.tamper = (piece) => void (bytes += piece.length);
  await page.getByRole("treeitem", { name: "plant" }).click();
  await page.keyboard.press("ArrowRight");
  await page.getByRole("treeitem", { name: "bolt 2", exact: true }).waitFor();
  await page.keyboard.press("End");
  await page.getByRole("treeitem", { name: "bolt 99999", selected: true }).waitFor();
  await page.getByLabel("Search nodes").fill("t 54321");
  await page.getByRole("treeitem", { name: "plant/bolt 54321" }).click();
  await page.getByLabel("Search nodes").fill("");
  await page.getByRole("treeitem", { name: "bolt 54322" }).waitFor();
  assert.ok((await page.getByRole("treeitem").count()) < 50);
  assert.ok(bytes < 1e6, `${bytes} bytes came, and all the parts are 20 MB`);
});
