// Rotations as angles, and the transform above a node.
import type { RemoteScene, v1 } from "scenecast";

type Quaternion = Pick<v1.Quat, "x" | "y" | "z" | "w">;
const NO_ROTATION = { x: 0, y: 0, z: 0, w: 1 };
const DEGREES = 180 / Math.PI;

function matrixOf({ x, y, z, w }: Quaternion = NO_ROTATION): DOMMatrix {
  const sine = Math.hypot(x, y, z);
  return sine === 0
    ? new DOMMatrix()
    : new DOMMatrix().rotateAxisAngle(
        x / sine,
        y / sine,
        z / sine,
        2 * Math.atan2(sine, w) * DEGREES,
      );
}

/** Degrees about X, then Y, then Z. */
export function anglesOf(rotation: Quaternion | undefined): number[] {
  const m = matrixOf(rotation);
  const cosine = Math.hypot(m.m11, m.m12);
  // With Y at a right angle, X and Z turn about the same axis.
  const [x, z] =
    cosine > 1e-6
      ? [Math.atan2(m.m23, m.m33), Math.atan2(m.m12, m.m11)]
      : [Math.atan2(-m.m32, m.m22), 0];
  return [x, Math.atan2(-m.m13, cosine), z].map((angle) => angle * DEGREES);
}

export function rotationOf(angles: readonly number[]): number[] {
  const [sx = 0, sy = 0, sz = 0] = angles.map((angle) => Math.sin(angle / DEGREES / 2));
  const [cx = 1, cy = 1, cz = 1] = angles.map((angle) => Math.cos(angle / DEGREES / 2));
  return [
    sx * cy * cz - cx * sy * sz,
    cx * sy * cz + sx * cy * sz,
    cx * cy * sz - sx * sy * cz,
    cx * cy * cz + sx * sy * sz,
  ];
}

export async function readNode(remote: RemoteScene, id: string): Promise<v1.Node | undefined> {
  return (await remote.read({ ids: [id] })).scene.nodes[id];
}

/** It takes directions in a parent's space to the world. `parent` is a node, a model's part, or none. */
export async function worldFromParent(
  remote: RemoteScene,
  parent: string | undefined,
): Promise<DOMMatrix> {
  if (!parent) return new DOMMatrix();
  const [id = "", part] = parent.split("/");
  if (part !== undefined)
    return new DOMMatrix(
      (await remote.describeModel(id)).parts.find(({ name }) => name === part)?.worldFromPart,
    );
  const node = await readNode(remote, id);
  const { x = 1, y = 1, z = 1 } = node?.scale ?? {};
  return (await worldFromParent(remote, node?.parent))
    .multiply(matrixOf(node?.rotation))
    .scale(x, y, z);
}
