// What the attributes of <scenecast-view> ask for.
import { create } from "@bufbuild/protobuf";
import * as v1 from "../../gen/index.js";
import { Client } from "../client.js";
import { invalid } from "../errors.js";
import { parseLink } from "../links.js";
import { momentOf } from "../moment.js";
import type { RemoteScene } from "../remote-scene.js";
import type { PlayerOptions } from "../view/player.js";

export const ATTRIBUTES = [
  "scene",
  "server",
  "token",
  "link",
  "name",
  "mode",
  "sound",
  "codec",
  "exact",
  "replica",
  "max-density",
  "no-input",
  "viewpoint",
  "revision",
  "within-content",
  "home-after",
];

export interface Settings extends PlayerOptions {
  remote: RemoteScene;
  mostDensity: number;
  limits: v1.Controller;
}

const CODECS: Partial<Record<string, v1.Codec>> = { jpeg: v1.Codec.JPEG, png: v1.Codec.PNG };

function numberOf(element: Element, name: string, absent: number): number {
  const text = element.getAttribute(name);
  if (text === null) return absent;
  if (Number(text) > 0 || (text === "0" && absent === 0)) return Number(text);
  throw invalid(`the attribute ${name} is "${text}"; it must be a number above 0`);
}

export function settingsOf(element: Element, client: Client | undefined): Settings {
  const link = element.getAttribute("link");
  const linked = link === null ? undefined : parseLink(link.trim());
  const given = (name: "scene" | "server" | "token" | "viewpoint"): string | undefined =>
    element.getAttribute(name) ?? linked?.[name];
  const scene = given("scene");
  if (!scene) throw invalid("the view needs the attribute scene or link");
  const codec = element.getAttribute("codec");
  if (codec !== null && !Object.hasOwn(CODECS, codec))
    throw invalid(`the attribute codec is "${codec}"; it must be jpeg or png`);
  const revision = element.getAttribute("revision")?.trim();
  if (revision !== undefined && !/^\d+$/.test(revision))
    throw invalid(`the attribute revision is "${revision}"; it must be a whole number, from 0`);
  const author = element.getAttribute("name") ?? "";
  client ??= new Client({ server: given("server"), token: given("token"), author });
  return {
    remote: client.scene(scene),
    codec: CODECS[codec ?? ""],
    exact: element.hasAttribute("exact"),
    replica: numberOf(element, "replica", 0),
    viewpoint: given("viewpoint") ?? "",
    moment: momentOf(revision === undefined ? undefined : BigInt(revision)),
    mostDensity: numberOf(element, "max-density", Infinity),
    limits: create(v1.ControllerSchema, {
      withinContent: element.hasAttribute("within-content") || undefined,
      homeAfterSeconds: numberOf(element, "home-after", 0) || undefined,
    }),
  };
}
