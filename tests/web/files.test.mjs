// Models, folders and scene files that are dropped on the page.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { drop, showsColor, showsRevision, STAGE, webTest, withSdk } from "./support/fixture.mjs";
import { ROOT } from "./support/server.mjs";

const SQUARE =
  "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvn 0 0 1\nusemtl paint\nf 1/1/1 2/1/1 3/1/1 4/1/1\n";
// One magenta pixel.
const PIXEL = Buffer.from("P6 1 1 255\n\xff\x00\xff", "latin1");

webTest(
  "the first model is invited, and a dropped folder opens with its textures",
  { empty: true },
  async ({ server, open }) => {
    mkdirSync(`${server.folder}/Café sign/Maps`, { recursive: true });
    // As a program on Windows saves them.
    server.write("Café sign/café sign.obj", Buffer.from(`mtllib Café.mtl\r\n${SQUARE}`, "latin1"));
    server.write(
      "Café sign/café.mtl",
      "newmtl paint\nKd 0 0 0\nKs 0 0 0\nKe 1 1 1\nmap_Ke maps\\Glow.ppm\n",
    );
    server.write("Café sign/Maps/glow.ppm", PIXEL);
    server.write("Café sign/package.json", "{}");
    server.write("Café sign/private.png", "It is not named, so it stays here.");
    const page = await open("/");
    await page.getByRole("heading", { name: "Open your first model" }).waitFor();
    await drop(page, `${server.folder}/Café sign`);
    await page.waitForURL("**/s/cafe-sign");
    await showsRevision(page, 1);
    // Magenta, through the studio look's tone mapper.
    await showsColor(page, [241, 33, 241]);
    assert.equal(await server.stat("assets"), 3);
    await page.goBack();
    await page.getByRole("link", { name: "cafe-sign" }).waitFor();
  },
);

webTest("a graph from Babylon brings the image that it names", {}, async ({ open }) => {
  const link = (inputName, targetBlockId, targetConnectionName) => [
    { inputName, targetBlockId, targetConnectionName },
  ];
  const blocks = [
    { customType: "BABYLON.InputBlock", id: 1, name: "uv", mode: 1 },
    {
      customType: "BABYLON.TextureBlock",
      id: 2,
      inputs: link("uv", 1, "output"),
      texture: { url: "grey.pgm" },
    },
    { customType: "BABYLON.FragmentOutputBlock", id: 3, inputs: link("rgb", 2, "rgb") },
  ];
  const texts = {
    "scene.json": JSON.stringify({ materials: { m: { graph: "paint/graph.json" } } }),
    "paint/graph.json": JSON.stringify({ outputNodes: [3], blocks }),
    "paint/grey.pgm": "P5 1 1 255 a",
  };
  const named = await withSdk(
    await open("/"),
    async ({ Client, FileSet }, given) => {
      const scene = await new Client().createScene("painted");
      const files = Object.entries(given).map(([path, text]) => [path, new Blob([text])]);
      await scene.apply(new FileSet(files), "scene.json");
      return Object.keys((await scene.read()).scene.materials.m.graph.asset.files);
    },
    texts,
  );
  assert.deepEqual(named, ["grey.pgm"]);
});

webTest("a robot's dropped package opens as the robot", {}, async ({ server, open }) => {
  for (const folder of ["urdf", "meshes"])
    mkdirSync(`${server.folder}/arm-main/${folder}`, { recursive: true });
  server.write("arm-main/urdf/arm.urdf", readFileSync(`${ROOT}/tests/cases/arm.urdf`));
  const triangle = "solid\nfacet\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendsolid";
  server.write("arm-main/meshes/boom.stl", triangle);
  const page = await open("/");
  await drop(page, `${server.folder}/arm-main`);
  await page.waitForURL("**/s/arm");
  await showsRevision(page, 1);
  assert.match(
    await server.cli("parts", "arm", "arm"),
    /boom {2}\(1 triangles, "joint=shoulder"\)/,
  );
});

webTest(
  "a refused file gets a sentence, and leaves no scene behind",
  {},
  async ({ server, open }) => {
    const page = await open("/");
    const gltf = JSON.stringify({
      asset: { version: "2.0" },
      buffers: [{ uri: "mesh.bin", byteLength: 4 }],
    });
    for (const [name, bytes, message] of [
      ["notes.txt", "x", "notes.txt is not a scene file, an exported scene, or a model in"],
      [
        "cut.glb",
        "glTF\x02\0\0\0\x7f\0\0\0",
        "cut.glb: the GLB is cut short: it has 12 of its 127 bytes.",
      ],
      ["alone.gltf", gltf, "alone.gltf: mesh.bin is not among the files; give the whole folder."],
      [
        "typo.json",
        '{"nodes": {\n"a": {"postion": [0, 0, 0]}}}',
        'typo.json:2:7: nodes.a.postion is not a field of Node; did you mean "position"?',
      ],
      ["range.json", '{"nodes": {\n"a": {"opacity": 7}}}', "range.json:2:7: nodes.a.opacity is 7"],
      ["comma.json", '{"nodes": {} "clock": 1}', "comma.json:1:14: expected a comma."],
      ["short.scenecast", "scenecast archive 1\n\x05", "short.scenecast is damaged or cut short."],
    ]) {
      await drop(page, server.write(name, bytes));
      await page.getByRole("alert").getByText(message).waitFor();
    }
    assert.deepEqual(
      JSON.parse(await server.cli("list", "--json")).map(({ name }) => name),
      ["room"],
    );
  },
);

webTest(
  "a large upload shows its progress, and goes on where a break left it",
  {},
  async ({ server, open }) => {
    const size = 12e6;
    const page = await open("/s/room");
    await showsRevision(page, 1);
    await page.evaluate(() => {
      window.shown = new Set();
      new MutationObserver(() =>
        window.shown.add(document.querySelector("progress")?.value),
      ).observe(document.body, { subtree: true, attributes: true });
    });
    let sent = 0;
    server.tamper = (piece, fromPage) =>
      fromPage && sent < 8e6 && (sent += piece.length) >= 8e6
        ? "cut"
        : void (sent += fromPage && sent >= 8e6 ? piece.length : 0);
    await drop(page, server.write("big.obj", SQUARE + "# Padding.\n".repeat(size / 11)));
    await showsRevision(page, 2);
    assert.ok(sent > size && sent < size + 7e6, `it sent ${sent} bytes`);
    assert.ok(
      await page.evaluate(() => [...window.shown].some((share) => share > 0.2 && share < 0.9)),
    );
  },
);

webTest(
  "a live export that is dropped has its tick and its particles",
  {},
  async ({ server, open }) => {
    const scene = { clock: "manual", nodes: { fire: { effect: { name: "fire" } } } };
    await server.cli("apply", "first", server.write("first.json", JSON.stringify(scene)));
    await server.cli("step", "first", "2");
    const path = `${server.folder}/second.scenecast`;
    await server.cli("export", "first", "--live", "-o", path);
    const page = await open("/");
    await drop(page, path);
    await page.waitForURL("**/s/second");
    const counts = await server.cli("particles", "second");
    assert.match(counts, /^[1-9]\d+ alive at tick 120/);
    assert.equal(counts, await server.cli("particles", "first"));
  },
);

webTest(
  "a scene file in any form that an editor saves, and an exported scene, give the same scene",
  {},
  async ({ server, open }) => {
    const text = `// Ours.\r\n${JSON.stringify({ ...STAGE, materials: { ...STAGE.materials, é: { Base_Color_Texture: "pixel.ppm" } } }, undefined, "\u00a0").replace(/\n}$/, ",\n}")}`;
    const pixel = server.write("pixel.ppm", PIXEL);
    const page = await open("/");
    await server.cli("apply", "clean", server.write("clean.json", text.replaceAll("\u00a0", " ")));
    await server.cli("export", "clean", "-o", `${server.folder}/exported.scenecast`);
    const wide = Buffer.from(`\ufeff${text}`, "utf16le");
    for (const [name, path] of [
      ["marked", server.write("marked.json", `\ufeff${text}`)],
      ["little", server.write("little.json", wide)],
      ["big", server.write("big.json", Buffer.from(wide).swap16())],
      ["exported", `${server.folder}/exported.scenecast`],
    ]) {
      await page.goto(server.url);
      await drop(page, path, pixel);
      await page.waitForURL(`**/s/${name}`);
      assert.deepEqual(await server.get(name), await server.get("clean"), name);
    }
    await page.goto(server.url);
    await drop(
      page,
      server.write("latin.json", Buffer.from(text.replaceAll("\u00a0", " "), "latin1")),
      pixel,
    );
    await page.getByText("this string is not UTF-8; save the file as UTF-8").waitFor();
  },
);

webTest(
  "the web SDK reads each example scene as the command line does, and writes what it reads",
  { empty: true },
  async ({ server, open }) => {
    const folder = `${ROOT}/client-sdk/examples/scenes`;
    const page = await open("/");
    await page.evaluate(() =>
      document.body.append(
        Object.assign(document.createElement("input"), {
          type: "file",
          webkitdirectory: true,
          id: "folder",
        }),
      ),
    );
    await page.setInputFiles("#folder", folder);
    for (const file of readdirSync(folder).filter((name) => name.endsWith(".json"))) {
      await withSdk(
        page,
        async ({ Client, Edit, FileSet, toShorthand, v1 }, name) => {
          const client = new Client();
          const scene = await client.createScene("ours");
          await scene.apply(FileSet.of(document.getElementById("folder").files), `scenes/${name}`);
          await (
            await client.createScene("again")
          ).commit(new Edit().setScene(toShorthand(v1.SceneSchema, (await scene.read()).scene)));
        },
        file,
      );
      await server.cli("apply", "theirs", `${folder}/${file}`);
      const theirs = await server.get("theirs");
      for (const name of ["ours", "again"])
        assert.deepEqual(await server.get(name), theirs, `${file} as ${name}`);
      await Promise.all(["ours", "again", "theirs"].map((name) => server.cli("delete", name)));
    }
  },
);

webTest(
  "a damaged scene file is read or refused with its place, and never crashes the reader",
  {},
  async ({ open }) => {
    const page = await open("/");
    const outcomes = await withSdk(
      page,
      ({ Edit, parseJson, ScenecastError }, text) => {
        let seed = 1;
        const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
        const tokens = text.match(/"[^"]*"|[\d.]+|\w+|\S/g);
        const strangers = [
          "null",
          "[]",
          "{}",
          "[[1]]",
          "1e999",
          "-1",
          '"__proto__"',
          '"constructor"',
          '"#12"',
          '"rgb(1,"',
          "true",
          "/*",
          '"\\u12"',
        ];
        const counts = { read: 0, refused: 0 };
        for (let round = 0; round < 5000; round++) {
          const damaged = [...tokens];
          damaged[random(tokens.length)] = random(2)
            ? tokens[random(tokens.length)]
            : strangers[random(strangers.length)];
          try {
            new Edit().add({ updateScene: { scene: parseJson(damaged.join(" ")) } });
            counts.read++;
          } catch (error) {
            if (!(error instanceof ScenecastError))
              throw new Error(`${error.stack}\n${damaged.join(" ")}`);
            counts.refused++;
          }
        }
        return counts;
      },
      JSON.stringify({
        ...STAGE,
        clock: "manual",
        effects: { e: { emitters: [{ speed: [1, 2], color: ["red", "blue"] }] } },
      }),
    );
    assert.ok(outcomes.read > 200 && outcomes.refused > 200, JSON.stringify(outcomes));
  },
);
