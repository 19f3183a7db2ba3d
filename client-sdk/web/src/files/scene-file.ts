// Applies a scene file, with errors that say where in the file.
import { create, equals } from "@bufbuild/protobuf";
import { type Asset, type CommitResponse, type Scene, SceneSchema } from "../../gen/index.js";
import type { Connection } from "../connection.js";
import { Edit } from "../edit.js";
import { ScenecastError } from "../errors.js";
import { JsonText } from "../json/json-text.js";
import { fromShorthand, type Path, ShorthandError } from "../json/reader.js";
import { addLook } from "../looks.js";
import type { FileSet } from "./file-set.js";
import { missingFile, type Uploader } from "./upload.js";

/** Unlike Blob.text, this takes UTF-16 too. */
function textOf(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error ?? new Error("cannot read the file"));
    reader.readAsText(file);
  });
}

/** At the top of a file, `look` is no field, but stands for the values of a look. */
function splitLook(file: unknown): [look: unknown, fields: unknown] {
  if (typeof file !== "object" || file === null) return [undefined, file];
  const entries: [string, unknown][] = Object.entries(file);
  const look = entries.find(([key]) => key.toLowerCase() === "look");
  return look
    ? [look[1], Object.fromEntries(entries.filter((entry) => entry !== look))]
    : [undefined, file];
}

/** Adds what sets the scene's settings, materials and nodes. */
export function addScene(edit: Edit, { materials, nodes, ...settings }: Scene): void {
  const scene = { ...settings, materials: {}, nodes: {} };
  if (!equals(SceneSchema, scene, create(SceneSchema))) edit.add({ updateScene: { scene } });
  for (const [id, material] of Object.entries(materials))
    edit.add({ upsertMaterial: { id, material } });
  for (const [id, node] of Object.entries(nodes)) edit.add({ upsertNode: { id, node } });
}

/** People know the file's names, and nothing of operations. */
function locate(refusal: ScenecastError, edit: Edit, text: JsonText): ScenecastError {
  const kind = edit.request.operations[refusal.operation ?? -1]?.kind;
  const subject =
    kind?.case === "upsertNode"
      ? ["nodes", kind.value.id]
      : kind?.case === "upsertMaterial"
        ? ["materials", kind.value.id]
        : [];
  // The field's path starts at the operation, with "node", "material" or "scene".
  const steps = refusal.field
    .split(".")
    .slice(1)
    .map((step) => step.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()));
  const at = refusal.field === "" ? -1 : refusal.message.indexOf(`: ${refusal.field}`);
  const path = [...subject, ...steps];
  const message =
    at < 0 || steps.length === 0
      ? refusal.message
      : path.join(".") + refusal.message.slice(at + 2 + refusal.field.length);
  return refusal.reworded(`${text.placeOf(path)}: ${message}`);
}

export async function applySceneFile(
  connection: Connection,
  uploader: Uploader,
  files: FileSet,
  name: string,
  replace: boolean,
): Promise<CommitResponse> {
  const file = files.get(name);
  if (!file) throw missingFile(name);
  const text = new JsonText(await textOf(file), name);
  const wanted = new Map<string, Asset[]>();
  const onFile = (given: string, asset: Asset, path: Path): void => {
    const resolved = files.resolve(name, given);
    if (resolved === undefined)
      throw new ShorthandError(
        path,
        `names ${given}, which is not among the files; give the whole folder`,
      );
    wanted.set(resolved, [...(wanted.get(resolved) ?? []), asset]);
    uploader.expect(files.get(resolved) ?? file);
  };
  let scene: Scene;
  try {
    const [look, fields] = splitLook(text.value);
    scene = fromShorthand(SceneSchema, fields, onFile);
    addLook(look ?? "none", scene);
  } catch (error) {
    throw error instanceof ShorthandError
      ? error.reworded(`${text.placeOf(error.path)}: ${error.message}`)
      : error;
  }
  for (const [path, uses] of wanted) {
    const asset = await uploader.uploadAsset(files, path);
    for (const use of uses) Object.assign(use, asset);
  }
  const edit = replace ? new Edit().clearScene() : new Edit();
  addScene(edit, scene);
  return connection.commit(edit.request).catch((error: unknown) => {
    throw error instanceof ScenecastError && error.operation !== undefined
      ? locate(error, edit, text)
      : error;
  });
}
