// The short forms that some messages take in a scene file.
import type { DescMessage } from "@bufbuild/protobuf";

const MAIN_FIELDS: Partial<Record<string, string>> = {
  Texture: "asset",
  Shader: "asset",
  MaterialGraph: "asset",
  CameraTexture: "node",
  Text: "content",
};

export function isVector(type: DescMessage): boolean {
  return ["Vec2", "Vec3", "Quat", "Color"].includes(type.name);
}

/** The object that `value` stands for. Undefined if the message has no such form. */
export function expanded(type: DescMessage, value: unknown): object | undefined {
  const main = MAIN_FIELDS[type.name];
  if (main !== undefined) return typeof value === "string" ? { [main]: value } : undefined;
  const list: unknown[] = Array.isArray(value) ? value : [value];
  const ofNumbers = typeof list[0] === "number";
  switch (type.name) {
    case "Amount":
      if (typeof value === "number") return { value };
      return list.length === 2 ? { min: list[0], max: list[1] } : undefined;
    case "ShaderValue":
      return ofNumbers
        ? { numbers: list }
        : { [typeof value === "string" ? "color" : "flag"]: value };
    case "GraphValue":
      if (ofNumbers) return { numbers: list };
      return { [typeof value === "string" && value.startsWith("#") ? "color" : "name"]: value };
    case "Colors":
      // A list of numbers is one colour.
      return { values: ofNumbers ? [value] : list };
    case "Frames":
      return { [ofNumbers ? "numbers" : "names"]: list };
  }
  // A colour may leave out its alpha.
  const least = type.name === "Color" ? 3 : type.fields.length;
  if (!isVector(type) || list.length < least || list.length > type.fields.length) return undefined;
  return Object.fromEntries(
    type.fields.slice(0, list.length).map((field, index) => [field.name, list[index] ?? "nothing"]),
  );
}

/** For an error: the forms that the message takes. */
export function formsOf(type: DescMessage): string {
  if (type.name === "Color") return "a CSS colour, or from 0 to 1 [r, g, b]";
  if (isVector(type)) return `[${type.fields.map((field) => field.name).join(", ")}]`;
  return type.name === "Amount"
    ? 'a number, [min, max], or an object such as {"values": [...]}'
    : "an object";
}
