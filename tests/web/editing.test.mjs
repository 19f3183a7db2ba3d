// Editing a scene from the page, alone and with others.
import assert from "node:assert/strict";
import {
  colorAt,
  drag,
  eventually,
  middleOf,
  near,
  showsColor,
  showsRevision,
  webTest,
} from "./support/fixture.mjs";

const NODES = { name: "Side panel" };

webTest(
  "two pages see each other and each other's edits, and each undoes its own",
  {},
  async ({ server, open }) => {
    const named = (name) =>
      open("/s/room", {
        viewport: { width: 1130, height: 556 },
        before: `localStorage.setItem("scenecast.name", "${name}")`,
      });
    const [first, second] = [await named("First"), await named("Second")];
    await first.getByRole("button", { name: "1 other here" }).click();
    await first.getByRole("list", { name: "Others who are here" }).getByText("Second").waitFor();
    await eventually(
      async () =>
        (await first.evaluate(() => document.querySelector("scenecast-view").frame.info.width)) ===
        800,
    );

    const middle = await middleOf(first);
    await first.mouse.click(middle.x, middle.y);
    await first.getByText("Drag it to move it").waitFor();
    // The face that was grabbed is 9 from the camera, which sees 50 degrees in 500 pixels.
    await drag(first, middle, { x: -120, y: 0 });
    const crate = async () => (await server.get("room")).nodes.crate;
    const moved = (-120 / 250) * 9 * Math.tan((25 * Math.PI) / 180);
    await eventually(async () => Math.abs(((await crate()).position?.[0] ?? 0) - moved) < 0.01);
    await showsColor(second, [0x10, 0x20, 0x40]);

    await second.getByRole("button", NODES).click();
    await second.getByLabel("Search nodes").fill("ARR");
    await eventually(async () => (await second.getByRole("treeitem").count()) === 1);
    await second.getByRole("treeitem", { name: "barrel" }).click();
    await second.getByLabel("Position X").fill("0");
    await second.keyboard.press("Enter");
    // It is tinted, as the other's selection.
    await eventually(async () => {
      const color = await colorAt(first);
      return color[1] > 200 && !near(color, [0, 255, 0]);
    });

    await first.keyboard.press("Control+z");
    await eventually(
      async () => (await crate()).position === undefined,
      "one undo takes back the whole drag",
    );
    assert.deepEqual((await server.get("room")).nodes.barrel.position, [0, 0, 0]);
    await first.getByRole("button", { name: "Redo" }).click();
    await eventually(async () => (await crate()).position);
    await server.apply("room", { nodes: { barrel: { position: [1, 1, 1] } } });
    await eventually(async () => (await second.getByLabel("Position X").inputValue()) === "1");
    await second.getByRole("button", { name: "Undo" }).click();
    await second
      .getByText("Cannot undo that, because someone has changed the same thing since.")
      .waitFor();
    await second.close({ runBeforeUnload: true });
    await first.getByText("Nobody else is here.").waitFor();
  },
);

webTest("a child is dragged in its parent's space", {}, async ({ server, open }) => {
  await server.apply("room", {
    nodes: {
      shelf: { rotation: [0, 0, 1, 1], scale: [2, 2, 2] },
      crate: { parent: "shelf", scale: [0.5, 0.5, 0.5] },
    },
  });
  const page = await open("/s/room");
  await showsRevision(page, 2);
  const middle = await middleOf(page);
  await page.mouse.click(middle.x, middle.y);
  await page.getByText("Drag it to move it").waitFor();
  await drag(page, middle, { x: -200, y: 0 });
  await page.keyboard.press("Escape");
  await showsColor(page, [255, 0, 0], 0.25, 0.5);
  await eventually(
    async () => Math.abs((await server.get("room")).nodes.crate.position[1] - 1.679) < 0.01,
  );
});

webTest(
  "the inspector edits fields and text, and a refused value changes nothing",
  {},
  async ({ server, open }) => {
    const page = await open("/s/room", { viewport: { width: 1000, height: 900 } });
    await page.getByRole("button", NODES).click();
    await page.getByRole("treeitem", { name: "crate" }).click();
    const set = async (label, text) => {
      await page.getByLabel(label, { exact: true }).fill(text);
      await page.getByLabel(label, { exact: true }).blur();
    };
    await set("Colour", "#0000ff");
    await eventually(async () => (await server.get("room")).materials.red.baseColor === "#0000ff");
    await set("Rotation X", "30");
    await set("Rotation Y", "45");
    const crate = async () => (await server.get("room")).nodes.crate;
    const rotation = async () => (await crate()).rotation?.map((part) => part.toFixed(3)).join();
    await eventually(async () => (await rotation()) === "0.239,0.370,-0.099,0.892");
    await set("Scale X", "1e20");
    await page.getByRole("alert").getByText(/scale/).waitFor();
    assert.equal(await page.getByLabel("Scale X").inputValue(), "1");

    await page.getByText("All fields").click();
    const text = page.getByLabel("The node as JSON");
    await text.fill('{"mesh": {"sphere": {}}, "postion": [0, 1, 0]}');
    await page.getByRole("button", { name: "Apply" }).click();
    await page.getByText('did you mean "position"?').waitFor();
    await text.fill('{"mesh": {"sphere": {}}, "tags": ["new"], /* Typed. */ }');
    await page.getByRole("button", { name: "Apply" }).click();
    await eventually(async () => (await crate()).tags);
    assert.deepEqual(await crate(), { tags: ["new"], mesh: { sphere: {} } });

    await page.getByRole("tab", { name: "Checkpoints" }).click();
    await page.getByLabel("Name of a new checkpoint").fill("round");
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Restore round" }).waitFor();
    await page.locator("scenecast-view").press("Delete");
    await eventually(async () => !(await crate()));
    await page.getByRole("button", { name: "Restore round" }).click();
    await eventually(crate);
  },
);

webTest("the tree renders only what is in sight of many nodes", {}, async ({ server, open }) => {
  const nodes = Object.fromEntries(
    Array.from({ length: 20_000 }, (_, index) => [`part ${index}`, { parent: "crate" }]),
  );
  await server.apply("room", { nodes });
  const page = await open("/s/room");
  await page.getByRole("button", NODES).click();
  await page.getByRole("treeitem", { name: "crate" }).click();
  await page.keyboard.press("ArrowRight");
  await page.getByRole("treeitem", { name: "part 2", exact: true }).waitFor();
  await page.keyboard.press("End");
  await page.getByRole("treeitem", { name: "part 19999", selected: true }).waitFor();
  assert.ok((await page.getByRole("treeitem").count()) < 50);
});

webTest("a role hides what it cannot do", { tokens: true }, async ({ server, open }) => {
  const toolsOf = async (page) => {
    await showsRevision(page, 1);
    const has = async (name) =>
      (await page.getByRole("button", { name }).count()) > 0 ? name : [];
    return (
      await Promise.all(["Fit to view", NODES.name, "Undo", "Add a model", "Share"].map(has))
    ).flat();
  };
  assert.deepEqual(await toolsOf(await open("/s/room", { role: "pixels" })), ["Fit to view"]);

  const viewer = await open("/s/room");
  await viewer.getByLabel("Access token").fill("wrong");
  await viewer.keyboard.press("Enter");
  await viewer.getByText("The server does not know this access token.").waitFor();
  await viewer.getByLabel("Access token").fill(" viewer-0123456789abcdef ");
  await viewer.keyboard.press("Enter");
  assert.deepEqual(await toolsOf(viewer), ["Fit to view", NODES.name]);
  await viewer.getByRole("button", NODES).click();
  await viewer.getByRole("treeitem", { name: "crate" }).click();
  assert.ok(await viewer.getByLabel("Position X").isDisabled());

  const editor = await open("/s/room", { role: "editor" });
  assert.equal((await toolsOf(editor)).length, 5);
  await editor.getByRole("button", { name: "Share" }).click();
  await editor.getByRole("button", { name: "Create link" }).click();
  const link = await editor.getByLabel("The link", { exact: true }).inputValue();
  const guest = await open(link);
  assert.deepEqual(await toolsOf(guest), ["Fit to view"]);
  await drag(guest, await middleOf(guest), { x: -250, y: 0 });
  await showsColor(guest, [0, 255, 0], 0.56, 0.5);
  await editor.getByRole("button", { name: /^Revoke link/ }).click();
  await guest.getByRole("alert").getByText("This link has been revoked.").waitFor();
  assert.ok(!server.log.includes(link.slice(-32)));
});
