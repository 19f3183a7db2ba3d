// Turning a phone turns the camera.
import { Code, ScenecastError } from "../errors.js";

/** Where the back of the device points: degrees to the left, and degrees up. */
function aimOf({
  alpha,
  beta,
  gamma,
}: DeviceOrientationEvent): { yaw: number; pitch: number } | undefined {
  if (alpha === null || beta === null || gamma === null) return undefined;
  // The angles themselves jump as the device passes upright, and its axis does not.
  const back = new DOMMatrix()
    .rotateAxisAngle(0, 0, 1, alpha)
    .rotateAxisAngle(1, 0, 0, beta)
    .rotateAxisAngle(0, 1, 0, gamma)
    .transformPoint({ z: -1, w: 0 });
  const degrees = 180 / Math.PI;
  return {
    yaw: Math.atan2(-back.x, back.y) * degrees,
    pitch: Math.atan2(back.z, Math.hypot(back.x, back.y)) * degrees,
  };
}

/** `turn` gets degrees to the right and down. Call this during a tap, as an iPhone asks for leave. */
export async function listenToGyro(
  turn: (right: number, down: number) => void,
  signal: AbortSignal,
): Promise<void> {
  if (!isSecureContext || !("DeviceOrientationEvent" in globalThis)) {
    throw new ScenecastError(
      Code.FailedPrecondition,
      "the browser gives a page the device's motion only with HTTPS",
    );
  }
  const asking = DeviceOrientationEvent as { requestPermission?: () => Promise<string> };
  if ((await asking.requestPermission?.()) === "denied")
    throw new ScenecastError(
      Code.PermissionDenied,
      "the browser was not allowed to use the device's motion",
    );
  let last: ReturnType<typeof aimOf>;
  window.addEventListener(
    "deviceorientation",
    (event) => {
      const aim = aimOf(event);
      if (aim && last) {
        const left = ((aim.yaw - last.yaw + 540) % 360) - 180;
        // The sensor's noise must not keep the view from coming to rest.
        if (Math.hypot(left, aim.pitch - last.pitch) < 0.15) return;
        // A device that lies flat points nowhere in particular.
        turn(Math.abs(aim.pitch) > 80 ? 0 : -left, last.pitch - aim.pitch);
      }
      last = aim;
    },
    { signal },
  );
}
