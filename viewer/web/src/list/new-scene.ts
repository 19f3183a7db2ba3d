// Makes a scene of dropped or chosen files, and opens it.
import {
  type Client,
  type FileSet,
  pathOfScene,
  type RemoteScene,
  ScenecastError,
} from "scenecast";
import { importFiles, mainFilesOf, stemOf } from "../importing.js";

/** With a number after the name, if that is taken. */
export async function createFreeScene(client: Client, wanted: string): Promise<RemoteScene> {
  const stem =
    wanted
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .replace(/[^\w.-]+/g, "-")
      .replace(/^[.-]+|-+$/g, "")
      .slice(0, 100) || "scene";
  for (let number = 1; ; number++) {
    try {
      return await client.createScene(number === 1 ? stem : `${stem}-${number}`);
    } catch (error) {
      if (!(error instanceof ScenecastError) || error.reason !== "ALREADY_EXISTS") throw error;
    }
  }
}

/** `warnings` go to the scene's page. */
export function openScenePage(scene: RemoteScene, warnings: string[] = []): void {
  history.pushState({ warnings }, "", pathOfScene(scene.name));
  location.reload();
}

export async function openFiles(client: Client, files: FileSet): Promise<void> {
  const paths = await mainFilesOf(files);
  const [first = ""] = paths;
  // Many models are called scene.gltf, in a folder that has the real name.
  const named =
    /^scene$/i.test(stemOf(first)) && first.includes("/")
      ? (first.split("/")[0] ?? "")
      : stemOf(first);
  const scene = await createFreeScene(client, named);
  try {
    openScenePage(scene, await importFiles(scene, files, paths));
  } catch (error) {
    // The condition spares a scene that has something in it.
    await client.deleteScene(scene.name, { epoch: 0n, revision: 0n }).catch(() => undefined);
    throw error;
  }
}
