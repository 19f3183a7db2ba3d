// Points, directions and rotations, as plain objects that the protocol's messages also are.

export interface Vector {
  x: number;
  y: number;
  z: number;
}

export interface Quaternion extends Vector {
  w: number;
}

export const ORIGIN: Vector = { x: 0, y: 0, z: 0 };
export const NO_ROTATION: Quaternion = { ...ORIGIN, w: 1 };
export const DEGREES = 180 / Math.PI;

export function listOf({ x, y, z }: Vector): number[] {
  return [x, y, z];
}

export function plus(a: Vector, b: Vector, times = 1): Vector {
  return { x: a.x + b.x * times, y: a.y + b.y * times, z: a.z + b.z * times };
}

export function scaled(vector: Vector, times: number): Vector {
  return plus(ORIGIN, vector, times);
}

export function dot(a: Vector, b: Vector): number {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

export function cross(a: Vector, b: Vector): Vector {
  return { x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x };
}

export function distance(a: Vector, b = ORIGIN): number {
  return Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
}

export function normalized(vector: Vector): Vector {
  return scaled(vector, 1 / distance(vector));
}

export function middleOf(a: Vector, b: Vector): Vector {
  return scaled(plus(a, b), 0.5);
}

/** At `corner`, from 0 to 180. */
export function angleDegrees(one: Vector, corner: Vector, other: Vector): number {
  const [a, b] = [plus(one, corner, -1), plus(other, corner, -1)];
  return Math.atan2(distance(cross(a, b)), dot(a, b)) * DEGREES;
}

export function transformPoint(matrix: DOMMatrixReadOnly, { x, y, z }: Vector): Vector {
  return plus(ORIGIN, matrix.transformPoint({ x, y, z }));
}

export function transformDirection(matrix: DOMMatrixReadOnly, { x, y, z }: Vector): Vector {
  return plus(ORIGIN, matrix.transformPoint({ x, y, z, w: 0 }));
}

/** `first`, and then `second`. */
export function combined(first: Quaternion, second: Quaternion): Quaternion {
  return {
    ...plus(plus(cross(second, first), first, second.w), second, first.w),
    w: first.w * second.w - dot(first, second),
  };
}

export function matrixOf(rotation = NO_ROTATION): DOMMatrix {
  const sine = distance(rotation);
  if (sine === 0) return new DOMMatrix();
  const { x, y, z } = normalized(rotation);
  return new DOMMatrix().rotateAxisAngle(x, y, z, 2 * Math.atan2(sine, rotation.w) * DEGREES);
}
