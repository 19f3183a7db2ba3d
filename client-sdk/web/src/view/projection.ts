// Between a frame's pixels and the world.
import type { FrameInfo } from "../../gen/index.js";
import type { Vector } from "../vectors.js";
import { project, unproject } from "./lens.js";

export interface Point {
  x: number;
  y: number;
}

export interface Ray {
  origin: DOMPointReadOnly;
  /** Of unit length. */
  direction: DOMPointReadOnly;
}

function areaOf({ area, width, height }: FrameInfo): Point & { width: number; height: number } {
  return area ?? { x: 0, y: 0, width, height };
}

/** The ray through a pixel of the frame's main camera. The middle of the first pixel is (0.5, 0.5). */
export function rayThrough(info: FrameInfo, pixel: Point): Ray {
  const area = areaOf(info);
  const clip = new DOMMatrixReadOnly(info.clipFromCamera);
  const world = new DOMMatrixReadOnly(info.worldFromCamera);
  const [across, down] = [(pixel.x - area.x) / area.width, (pixel.y - area.y) / area.height];
  if (info.lens?.intrinsics) {
    const { x, y, z } = unproject(info.lens.intrinsics, [across, down]);
    return {
      origin: world.transformPoint({}),
      direction: world.transformPoint({ x, y: -y, z: -z, w: 0 }),
    };
  }
  const x = (2 * across - 1 + clip.m31) / clip.m11;
  const y = (1 - 2 * down + clip.m32) / clip.m22;
  const orthographic = clip.m44 === 1;
  const length = Math.hypot(x, y, 1);
  return {
    origin: world.transformPoint(orthographic ? { x, y } : {}),
    direction: world.transformPoint(
      orthographic ? { z: -1, w: 0 } : { x: x / length, y: y / length, z: -1 / length, w: 0 },
    ),
  };
}

/** How far a point of the world is along the view axis. */
export function depthOf(info: FrameInfo, { x, y, z }: Vector): number {
  return -new DOMMatrixReadOnly(info.worldFromCamera).inverse().transformPoint({ x, y, z }).z;
}

/** The frame's pixel that shows a point of the world. Undefined if it is behind the camera. */
export function toScreen(info: FrameInfo, { x, y, z }: Vector): Point | undefined {
  const area = areaOf(info);
  const seen = new DOMMatrixReadOnly(info.worldFromCamera).inverse().transformPoint({ x, y, z });
  if (info.lens?.intrinsics) {
    const share = project(info.lens.intrinsics, { x: seen.x, y: -seen.y, z: -seen.z });
    return share && { x: area.x + area.width * share[0], y: area.y + area.height * share[1] };
  }
  const clip = seen.matrixTransform(new DOMMatrixReadOnly(info.clipFromCamera));
  if (clip.w <= 0) return undefined;
  return {
    x: area.x + (area.width * (1 + clip.x / clip.w)) / 2,
    y: area.y + (area.height * (1 - clip.y / clip.w)) / 2,
  };
}
