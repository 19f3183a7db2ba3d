// Writes gen/ from the protocol, with protoc, and from the looks. gen/index.ts exports all of the protocol.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const protos = fileURLToPath(new URL("../../proto", import.meta.url));
const out = fileURLToPath(new URL("gen", import.meta.url));
// No client sees these.
const internal = ["fleet", "stored", "stored_particles"];
const names = readdirSync(`${protos}/scenecast/v1`)
  .map((file) => file.replace(/\.proto$/, ""))
  .filter((name) => !internal.includes(name));

rmSync(out, { recursive: true, force: true });
mkdirSync(out);
// npm has put the plug-in on the path.
execFileSync(
  "protoc",
  [
    `-I${protos}`,
    `--es_out=${out}`,
    "--es_opt=target=ts,import_extension=js",
    ...names.map((name) => `scenecast/v1/${name}.proto`),
  ],
  { stdio: "inherit" },
);
writeFileSync(
  `${out}/index.ts`,
  names.map((name) => `export * from "./scenecast/v1/${name}_pb.js";\n`).join(""),
);
writeFileSync(
  `${out}/looks.ts`,
  `export const STUDIO: unknown = ${readFileSync(new URL("../looks/studio.json", import.meta.url))};\n`,
);
