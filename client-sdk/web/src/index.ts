// The web SDK. Importing it in a browser defines <scenecast-view>.
import { ScenecastView } from "./element/scenecast-view.js";

/** The protocol's messages, enums and schemas, as Protobuf-ES generates them. */
export * as v1 from "../gen/index.js";
export { Client, type ClientOptions, type SceneOptions } from "./client.js";
export { Edit, type Subject } from "./edit.js";
export type { ConnectionDetail, PressDetail, ScenecastViewEvents } from "./element/events.js";
export { Code, ScenecastError, sentenceOf } from "./errors.js";
export { FileSet } from "./files/file-set.js";
export { MODEL_FILE } from "./files/upload.js";
export type { Progress } from "./files/upload.js";
export { colorToHex } from "./json/colors.js";
export { parseJson } from "./json/json-text.js";
export type { Shorthand } from "./json/shorthand.js";
export { toShorthand } from "./json/writer.js";
export { latest } from "./latest.js";
export { parseLink, pathOfScene } from "./links.js";
export { look } from "./looks.js";
export type { MomentLike } from "./moment.js";
export type { Presence } from "./presence.js";
export { type ApplyOptions, type PartQuery, RemoteScene, type SharedLink } from "./remote-scene.js";
export { type Handle, type HandleMode, Handles } from "./review/handles.js";
export { HandleDrag, type Movable, readMovable, worldFromLocal } from "./review/movable.js";
export { nameOf, splitName } from "./review/names.js";
export { ViewPresence } from "./review/view-presence.js";
export * as vectors from "./vectors.js";
export type { Vector } from "./vectors.js";
export type { Still, StillOptions } from "./still.js";
export type { PointerClaim } from "./view/steering.js";
export type { BusOverrides, Overrides } from "./view/player.js";
export { type Point, type Ray, rayThrough, toScreen } from "./view/projection.js";
export { ScenecastView };

// A page may load the SDK twice, and a program that renders pages on a server has no elements.
if (typeof customElements !== "undefined" && !customElements.get("scenecast-view")) {
  customElements.define("scenecast-view", ScenecastView);
}
