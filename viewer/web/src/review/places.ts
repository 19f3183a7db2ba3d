// Goes to notes and saved viewpoints, and makes them.
import {
  Edit,
  pathOfScene,
  readMovable,
  type Shorthand,
  type v1,
  vectors,
  worldFromLocal,
} from "scenecast";
import { notify } from "../components/notices.js";
import type { SceneState } from "../scene/scene-state.js";

export type PlaceKind = "note" | "viewpoint";

/** It opens for those who may read the scene. */
export function linkTo(state: SceneState, kind: PlaceKind, id: string): string {
  return location.origin + pathOfScene(state.remote.name, { [kind]: id });
}

export function addPlace(state: SceneState, node: Shorthand<v1.Node>): Promise<void> {
  const [number = 0] = crypto.getRandomValues(new Uint32Array(1));
  const id = `${node.note ? "note" : "viewpoint"}-${number.toString(36)}`;
  // A contributor may add nodes only there.
  const parent = state.session.server.subtree || undefined;
  return state.commit(new Edit().createNode(id, { ...node, parent }));
}

async function goToNote(
  state: SceneState,
  { target = "", point, orphaned }: v1.Note,
): Promise<void> {
  if (orphaned) {
    notify({ text: `This note is about ${target}, which is gone.` });
    return;
  }
  const { remote, view } = state;
  state.selected.value = target;
  const [place, { min, max }] = await Promise.all([
    readMovable(remote, target),
    remote.bounds(target),
  ]);
  view.flyTo({
    target: vectors.listOf(vectors.transformPoint(worldFromLocal(place), point ?? vectors.ORIGIN)),
    radius: min && max && Math.max(vectors.distance(min, max), 1e-3),
  });
}

export async function goTo(state: SceneState, kind: PlaceKind, id: string): Promise<void> {
  const [node] = Object.values((await state.remote.read({ ids: [id] })).scene.nodes);
  state.presence?.follow(undefined);
  if (kind === "note" && node?.note) {
    state.note.value = id;
    await goToNote(state, node.note);
  } else if (kind === "viewpoint" && node?.viewpoint) {
    state.choices.load(node.viewpoint);
    if (node.viewpoint.pose) state.view.flyToPose(node.viewpoint.pose);
    else state.view.resetCamera();
  } else {
    notify({ text: `The scene has no ${kind} "${id}". It may have been deleted.`, error: true });
  }
}
