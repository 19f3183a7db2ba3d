import type { CameraInput, Frame, Touch } from "../../gen/index.js";
import type { Point } from "../view/projection.js";
import type { PointerClaim } from "../view/steering.js";

export interface ConnectionDetail {
  /** After "ended" the view does not come back by itself. */
  state: "connecting" | "live" | "reconnecting" | "ended";
  /** Why it is not live, if a failure is the cause. */
  error?: unknown;
  /** A sentence for a person. Empty while it is live. */
  message: string;
}

export interface PressDetail {
  touch: Touch;
  pixel: Point;
  /** Call it during the event, to have the drag in place of the camera. */
  claim(claim: PointerClaim): void;
}

export interface ScenecastViewEvents {
  /** A frame has been painted. */
  frame: CustomEvent<Frame>;
  /** A click, a tap or the Enter key. `hit.node` is empty if nothing was there. */
  pick: CustomEvent<Touch>;
  /** The main button or a finger has gone down, and no overlay button or body took it. */
  press: CustomEvent<PressDetail>;
  /** The user has moved the camera. */
  steer: CustomEvent<CameraInput>;
  /** The first sound has come, since the attribute `sound` was set. */
  sound: CustomEvent<null>;
  connection: CustomEvent<ConnectionDetail>;
  /** The server has refused a size or an input, and the view goes on as it was. */
  refusal: CustomEvent<unknown>;
}
