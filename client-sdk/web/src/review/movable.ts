// What handles read from a scene, and write to it.
import type { Node, PartEdit, PartInfo, Shot } from "../../gen/index.js";
import { Edit } from "../edit.js";
import { Code, ScenecastError } from "../errors.js";
import type { Shorthand } from "../json/shorthand.js";
import { latest } from "../latest.js";
import type { RemoteScene } from "../remote-scene.js";
import {
  listOf,
  matrixOf,
  middleOf,
  NO_ROTATION,
  ORIGIN,
  plus,
  type Quaternion,
  transformPoint,
  type Vector,
} from "../vectors.js";
import { splitName } from "./names.js";

/** In its parent's space. */
interface Pose {
  position: Vector;
  rotation: Quaternion;
  scale: Vector;
}

/** A node or a part, and where it is. */
export interface Movable extends Pose {
  name: string;
  worldFromParent: DOMMatrixReadOnly;
  /** In the world: the middle of its bounds, about which it turns and grows. */
  center: Vector;
}

// A drag that breaks off frees its node after this long.
const LOCK_SECONDS = 10;

function poseOf({ position, rotation, scale }: Node | PartInfo): Pose {
  return {
    position: position ?? ORIGIN,
    rotation: rotation ?? NO_ROTATION,
    scale: scale ?? { x: 1, y: 1, z: 1 },
  };
}

function parentFromLocal({ position, rotation, scale }: Pose): DOMMatrix {
  return new DOMMatrix()
    .translate(position.x, position.y, position.z)
    .multiply(matrixOf(rotation))
    .scale(scale.x, scale.y, scale.z);
}

/** It takes a point of the node's or the part's own space, such as a note's, to the world. */
export function worldFromLocal(place: Omit<Movable, "center">): DOMMatrix {
  return place.worldFromParent.multiply(parentFromLocal(place));
}

async function readPlace(remote: RemoteScene, name: string): Promise<Omit<Movable, "center">> {
  const { node, part } = splitName(name);
  const [found] = part
    ? (await remote.describeModel(node, { where: { names: [part] } })).parts
    : Object.values((await remote.read({ ids: [node] })).scene.nodes);
  if (!found) throw new ScenecastError(Code.NotFound, `the scene has no ${JSON.stringify(name)}`);
  const pose = poseOf(found);
  const worldFromParent =
    "worldFromPart" in found
      ? new DOMMatrix(found.worldFromPart).multiply(parentFromLocal(pose).inverse())
      : found.parent
        ? worldFromLocal(await readPlace(remote, found.parent))
        : new DOMMatrix();
  return { name, ...pose, worldFromParent };
}

/** For a name such as "crate" or "car/door". In an exploded view, pass its node's `explode`. */
export async function readMovable(
  remote: RemoteScene,
  name: string,
  explode = 0,
): Promise<Movable> {
  const place = await readPlace(remote, name);
  const centerIn = async (shot?: Shorthand<Shot>): Promise<Vector> => {
    const { min, max } = await remote.bounds(name, { shot });
    return min && max ? middleOf(min, max) : transformPoint(worldFromLocal(place), ORIGIN);
  };
  const own = await centerIn();
  const exploded = { width: 1, height: 1, nodes: { [splitName(name).node]: { explode } } };
  const center = explode > 0 ? await centerIn(exploded) : own;
  const { x, y, z } = plus(center, own, -1);
  return {
    ...place,
    center,
    worldFromParent: new DOMMatrix().translate(x, y, z).multiply(place.worldFromParent),
  };
}

/**
 * The commits of one drag, which one undo takes back. It holds the node's lock meanwhile, and fails with
 * NODE_CLAIMED while another client does.
 */
export class HandleDrag {
  #begun = false;
  #failed = false;
  #moving: Promise<void> = Promise.resolve();
  readonly #write = latest(async (moved: Movable) => {
    const { node, part } = splitName(moved.name);
    const { position, rotation, scale } = moved;
    const pose: Shorthand<PartEdit> = {};
    if (position !== this.start.position) pose.position = listOf(position);
    if (rotation !== this.start.rotation) pose.rotation = [...listOf(rotation), rotation.w];
    if (scale !== this.start.scale) pose.scale = listOf(scale);
    const edit = new Edit().lockNode(node, LOCK_SECONDS);
    if (part) edit.setPart(node, part, pose);
    else edit.updateNode(node, pose);
    await this.remote.commit(this.#begun ? edit.mergeUndo() : edit);
    this.#begun = true;
  });

  constructor(
    private readonly remote: RemoteScene,
    private readonly start: Movable,
  ) {}

  /** It writes the fields that `moved` has replaced. After one failure, all later moves fail too. */
  moveTo(moved: Movable): Promise<void> {
    if (!this.#failed) this.#moving = this.#write(moved);
    this.#moving.catch(() => (this.#failed = true));
    return this.#moving;
  }

  async end(): Promise<void> {
    await this.#moving.catch(() => undefined);
    if (this.#begun)
      await this.remote.commit(new Edit().lockNode(splitName(this.start.name).node, 0));
    this.#begun = false;
  }
}
