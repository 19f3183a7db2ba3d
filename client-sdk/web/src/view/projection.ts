// Between a frame's pixels and the world.
import type { FrameInfo } from "../../gen/index.js";

export interface Point {
  x: number;
  y: number;
}

export interface Ray {
  origin: DOMPointReadOnly;
  /** Of unit length. */
  direction: DOMPointReadOnly;
}

/** The ray through a pixel of the frame's main camera. The middle of the first pixel is (0.5, 0.5). */
export function rayThrough(info: FrameInfo, pixel: Point): Ray {
  const area = info.area ?? { x: 0, y: 0, width: info.width, height: info.height };
  const clip = new DOMMatrixReadOnly(info.clipFromCamera);
  const world = new DOMMatrixReadOnly(info.worldFromCamera);
  const x = ((2 * (pixel.x - area.x)) / area.width - 1) / clip.m11;
  const y = (1 - (2 * (pixel.y - area.y)) / area.height) / clip.m22;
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
export function depthOf(info: FrameInfo, { x, y, z }: Point & { z: number }): number {
  return -new DOMMatrixReadOnly(info.worldFromCamera).inverse().transformPoint({ x, y, z }).z;
}

/** The distance from which the frame's camera would see all of a sphere. */
export function distanceToFit(info: FrameInfo, radius: number, presentDistance: number): number {
  const clip = new DOMMatrixReadOnly(info.clipFromCamera);
  const halfExtent = 1 / Math.max(clip.m11, clip.m22);
  // An orthographic camera sees more in proportion to its controller's distance.
  return clip.m44 === 1
    ? (presentDistance * radius) / halfExtent
    : radius / Math.sin(Math.atan(halfExtent));
}
