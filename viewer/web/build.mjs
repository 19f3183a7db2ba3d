// node build.mjs FOLDER: bundles the SDK and the viewer into FOLDER/page, and writes
// FOLDER/page_files.cc, which puts those files into the server.
import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { extname, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const TYPES = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
};

async function bundle(page) {
  const common = {
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    outdir: page,
    metafile: true,
  };
  const builds = await Promise.all([
    build({
      ...common,
      entryPoints: { scenecast: "../../client-sdk/web/src/index.ts" },
      mainFields: ["browser", "module", "main"],
    }),
    build({
      ...common,
      entryPoints: [
        { in: "src/main.tsx", out: "viewer" },
        { in: "src/styles/index.css", out: "viewer" },
      ],
      // The viewer uses the same file that other sites embed.
      plugins: [
        {
          name: "sdk",
          setup: (to) =>
            to.onResolve({ filter: /^scenecast$/ }, () => ({
              path: "/scenecast.js",
              external: true,
            })),
        },
      ],
    }),
  ]);
  return builds.flatMap((result) => Object.keys(result.metafile.inputs));
}

// Of the libraries that the scripts include.
function notices(inputs) {
  const folders = new Set(
    inputs.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
  );
  return [...folders]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
      const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
      return `${name} ${version}: ${license}\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : ""}`;
    })
    .join("\n\n");
}

function sourceOf(page) {
  const literal = (bytes) =>
    `{"${Array.from(bytes, (byte) => `\\${byte.toString(8)}`).join("")}", ${bytes.length}}`;
  const rows = readdirSync(page).map((name) => {
    const bytes = readFileSync(`${page}/${name}`);
    const etag = createHash("sha256").update(bytes).digest("hex").slice(0, 16);
    return `{"${name}", "${TYPES[extname(name)]}", "W/\\"${etag}\\"", ${literal(bytes)}, ${literal(gzipSync(bytes, { level: 9 }))}},`;
  });
  return `#include "server/transport/web/page_files.h"
#pragma GCC diagnostic ignored "-Woverlength-strings"
std::span<const scenecast::transport::PageFile> scenecast::transport::BuiltPageFiles() {
static constexpr PageFile kFiles[] = {\n${rows.join("\n")}\n};
return kFiles;
}
`;
}

const folder = resolve(process.argv[2]);
const page = `${folder}/page`;
rmSync(page, { recursive: true, force: true });
mkdirSync(page, { recursive: true });
writeFileSync(`${page}/licenses.txt`, notices(await bundle(page)));
for (const name of ["index.html", "icon.svg"]) copyFileSync(`src/${name}`, `${page}/${name}`);
writeFileSync(`${folder}/page_files.cc`, sourceOf(page));
