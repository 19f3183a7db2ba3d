// Rotations as angles.
import { type v1, vectors } from "scenecast";

const { DEGREES, matrixOf } = vectors;

/** Degrees about X, then Y, then Z. */
export function anglesOf(rotation: v1.Quat | undefined): number[] {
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
