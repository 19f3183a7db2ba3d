// Puts dropped or chosen files into a scene.
import {
  type ApplyOptions,
  Edit,
  type FileSet,
  look,
  MODEL_FILE,
  type RemoteScene,
  ScenecastError,
  sentenceOf,
} from "scenecast";
import { notify } from "./components/notices.js";
import { megabytes } from "./format.js";

const SCENE_FILE = /\.(json|scenecast)$/i;
const SCENE_KEYS = /"(nodes|materials|environment)"\s*:\s*\{/i;

export function stemOf(path: string): string {
  return path.replace(/^.*\//, "").replace(/\.[^.]*$/, "");
}

function depthOf(path: string): number {
  return path.split("/").length;
}

/** The one scene file, or else the models, that are meant. The other files are theirs. */
export async function mainFilesOf(files: FileSet): Promise<string[]> {
  // macOS leaves a hidden twin of each file.
  const paths = files.paths.filter((path) => !/(^|\/)(\.|__MACOSX\/)/.test(path)).sort();
  const scenes: string[] = [];
  for (const path of paths.filter((one) => SCENE_FILE.test(one))) {
    // A model's folder often has some other JSON.
    const head =
      (
        await files
          .get(path)
          ?.slice(0, 1 << 16)
          .text()
      )?.replaceAll("\0", "") ?? "";
    if (paths.length === 1 || head.startsWith("scenecast archive") || SCENE_KEYS.test(head))
      scenes.push(path);
  }
  // A robot's meshes are models too, but they are its own.
  const candidates =
    [
      scenes,
      paths.filter((path) => /\.urdf$/i.test(path)),
      paths.filter((path) => /\.xacro$/i.test(path)).slice(0, 1),
      paths.filter((path) => MODEL_FILE.test(path) && !/\.zip$/i.test(path)),
      paths.filter((path) => MODEL_FILE.test(path)),
    ].find((kind) => kind.length > 0) ?? [];
  const least = Math.min(...candidates.map(depthOf));
  const top = candidates.filter((path) => depthOf(path) === least);
  if (scenes.length > 0 && top.length > 1)
    throw new Error(
      `there are several scene files: ${top.slice(0, 3).join(", ")}. Give one, with the files that it names`,
    );
  if (top.length === 0) {
    throw new Error(
      `${paths.length === 1 ? `${paths[0] ?? ""} is not` : "none of these files is"} a scene file, an exported scene, or a model in glTF, OBJ, STL, PLY, 3MF, COLLADA, FBX, STEP, URDF or ZIP`,
    );
  }
  // A download often has one model in several formats.
  return top.filter(
    (path, index) =>
      top.findIndex((other) => stemOf(other) === stemOf(path) && (least > 1 || other === path)) ===
      index,
  );
}

async function addModel(
  scene: RemoteScene,
  files: FileSet,
  path: string,
  position: number[] | undefined,
  options: ApplyOptions,
): Promise<string[]> {
  const asset = await scene.uploadModel(files, path, options);
  const stem =
    stemOf(path)
      .replace(/\p{Cc}/gu, "")
      .slice(0, 60) || "model";
  // As with `scenecast import`, a scene that has never been changed gets the studio look.
  const isNew = (await scene.read({ ids: ["camera"] })).position.revision === 0n;
  for (let copy = 1; ; copy++) {
    try {
      return (
        await scene.commit(
          new Edit()
            .setScene(look(isNew ? "studio" : "none"))
            .createNode(copy === 1 ? stem : `${stem} ${copy}`, {
              position,
              model: { asset },
            }),
        )
      ).warnings;
    } catch (error) {
      if (!(error instanceof ScenecastError)) throw error;
      // The file says more to a person than the operation and the field do.
      if (error.reason !== "ALREADY_EXISTS")
        throw error.reworded(`${path}: ${error.message.replace(/^.*?node\.model\.asset: /, "")}`);
    }
  }
}

/** It shows its progress. Models go to `position`. Returns the server's warnings. */
export async function importFiles(
  scene: RemoteScene,
  files: FileSet,
  paths: string[],
  position?: number[],
): Promise<string[]> {
  const warnings: string[] = [];
  for (const path of paths) {
    const name = path.replace(/^.*\//, "");
    const cancelling = new AbortController();
    const cancel = {
      label: "Cancel",
      run: () => cancelling.abort(new Error(`the upload of ${name} was cancelled`)),
    };
    const notice = notify({ text: `Reading ${name}…`, progress: 0, action: cancel });
    const progress = (done: number, total: number): void => {
      const text =
        done < total
          ? `Uploading ${name}: ${megabytes(done)} of ${megabytes(total)} MB`
          : `Opening ${name}…`;
      notice.update({
        text,
        progress: total > 0 ? done / total : 1,
        action: done < total ? cancel : undefined,
      });
    };
    const options = { progress, signal: cancelling.signal };
    try {
      warnings.push(
        ...(SCENE_FILE.test(path)
          ? (await scene.apply(files, path, options)).warnings
          : await addModel(scene, files, path, position, options)),
      );
    } finally {
      notice.dismiss();
    }
  }
  return warnings;
}

export function showWarnings(warnings: readonly string[]): void {
  for (const warning of warnings.slice(0, 3)) notify({ text: sentenceOf(warning), lasting: true });
}
