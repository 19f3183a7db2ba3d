// Named looks: lighting and a camera, as ordinary values of a scene.
import { create } from "@bufbuild/protobuf";
import { NodeSchema, type Scene, SceneSchema } from "../gen/index.js";
import { STUDIO } from "../gen/looks.js";
import { fromShorthand, ShorthandError } from "./json/reader.js";
import type { Shorthand } from "./json/shorthand.js";

function fileOf(name: unknown): unknown {
  if (name === "studio") return structuredClone(STUDIO);
  if (name === "none") return {};
  throw new ShorthandError(["look"], `is ${JSON.stringify(name)}; it must be "studio" or "none"`);
}

/** "studio" makes a product photograph of any content. Pass it to `Edit.setScene`, as it is or changed. */
export function look(name: "studio" | "none"): Shorthand<Scene> {
  return fileOf(name) as Shorthand<Scene>;
}

/** `given`, with the fields of `defaults` that it lacks. */
function filledIn<T extends object>(defaults: T | undefined, given: T | undefined): T | undefined {
  return defaults && given ? { ...defaults, ...given } : (given ?? defaults);
}

/** Gives `scene` what it leaves out of a look. If it has cameras, they get the look's post effects, in place of its camera. */
export function addLook(name: unknown, scene: Scene): void {
  const { environment, nodes } = fromShorthand(SceneSchema, fileOf(name));
  const camera = nodes.camera?.camera;
  if (!camera) return;
  scene.environment = filledIn(environment, scene.environment);
  const own = Object.values(scene.nodes).flatMap((node) => node.camera ?? []);
  for (const lens of own) lens.post = filledIn(camera.post, lens.post);
  // A model of a camera may have that name.
  const id = (scene.nodes.camera?.mesh ?? scene.nodes.camera?.model) ? "camera-2" : "camera";
  if (own.length === 0) (scene.nodes[id] ??= create(NodeSchema)).camera = camera;
}
