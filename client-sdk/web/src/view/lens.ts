// OpenCV's models of a lens. Directions are in its axes: right, down and forward. Pixels count from
// the top left corner, as shares of the picture's sides.
import type { Intrinsics } from "../../gen/index.js";
import type { Vector } from "../vectors.js";

type Pair = readonly [number, number];

function distorted(coefficients: number[], [x, y]: Pair): Pair {
  const [k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0, k4 = 0, k5 = 0, k6 = 0] = coefficients;
  const [s1 = 0, s2 = 0, s3 = 0, s4 = 0] = coefficients.slice(8);
  const r2 = x * x + y * y;
  const radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
  return [
    x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + r2 * (s1 + r2 * s2),
    y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y) + r2 * (s3 + r2 * s4),
  ];
}

function bentAngle(coefficients: number[], angle: number): number {
  return coefficients.reduce((sum, k, index) => sum + k * angle ** (2 * index + 3), angle);
}

/** Newton's method, in short steps out from the middle. NaN beyond where `bend` turns back. */
function inverse(bend: (point: Pair) => Pair, wanted: Pair): Pair {
  const nudge = 1e-6;
  for (let round = 0, x = 0, y = 0; round < 60; round++) {
    const [u, v] = bend([x, y]);
    const slope = ([nextU, nextV]: Pair): Pair => [(nextU - u) / nudge, (nextV - v) / nudge];
    const [[a, c], [b, d]] = [slope(bend([x + nudge, y])), slope(bend([x, y + nudge]))];
    const [du, dv, determinant] = [wanted[0] - u, wanted[1] - v, a * d - b * c];
    if (!(determinant > 0 && a + d > 0)) break;
    if (Math.hypot(du, dv) < 1e-9) return [x, y];
    const [dx, dy] = [(d * du - b * dv) / determinant, (a * dv - c * du) / determinant];
    const share = Math.min(1, (0.4 + 0.2 * Math.hypot(x, y)) / Math.hypot(dx, dy));
    [x, y] = [x + dx * share, y + dy * share];
  }
  return [NaN, NaN];
}

/** Undefined for what is behind a lens that is no fisheye. */
export function project(lens: Intrinsics, { x, y, z }: Vector): Pair | undefined {
  const fisheye = lens.fisheye.length > 0;
  if (!fisheye && !(z > 0)) return undefined;
  const radius = Math.hypot(x, y);
  const scale = bentAngle(lens.fisheye, Math.atan2(radius, z)) / (radius || 1);
  const [u, v] = fisheye ? [x * scale, y * scale] : distorted(lens.distortion, [x / z, y / z]);
  return [(lens.fx * u + lens.cx + 0.5) / lens.width, (lens.fy * v + lens.cy + 0.5) / lens.height];
}

/** Of unit length. NaN where the lens shows nothing. */
export function unproject(lens: Intrinsics, [across, down]: Pair): Vector {
  const u = (across * lens.width - lens.cx - 0.5) / lens.fx;
  const v = (down * lens.height - lens.cy - 0.5) / lens.fy;
  if (lens.fisheye.length === 0) {
    const [x, y] = inverse((point) => distorted(lens.distortion, point), [u, v]);
    const length = Math.hypot(x, y, 1);
    return { x: x / length, y: y / length, z: 1 / length };
  }
  const radius = Math.hypot(u, v);
  const [angle] = inverse(([x, y]) => [bentAngle(lens.fisheye, x), y], [radius, 0]);
  const scale = Math.sin(angle) / (radius || 1);
  return { x: u * scale, y: v * scale, z: Math.cos(angle) };
}
