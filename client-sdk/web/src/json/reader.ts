// Messages from plain values, with the shorthands of scene files.
import {
  create,
  type DescEnum,
  type DescField,
  type DescMessage,
  getOption,
  isMessage,
  type MessageShape,
  ScalarType,
} from "@bufbuild/protobuf";
import { reflect, type ReflectMessage } from "@bufbuild/protobuf/reflect";
import { type Asset, AssetSchema, ColorSchema, rule } from "../../gen/index.js";
import { Code, ScenecastError } from "../errors.js";
import { expanded, formsOf } from "./abbreviations.js";
import { parseColor } from "./colors.js";
import { folded, hintFor } from "./spelling.js";

/** The way to a value, as it was spelt. */
export type Path = readonly (string | number)[];

/** It is told of each asset that is a file's path, and fills in `asset` later. */
export type OnFile = (file: string, asset: Asset, path: Path) => void;

export class ShorthandError extends ScenecastError {
  constructor(
    readonly path: Path,
    problem: string,
  ) {
    const name = path
      .map((step, index) =>
        typeof step === "number" ? `[${step}]` : index > 0 ? `.${step}` : step,
      )
      .join("");
    super(Code.InvalidArgument, `${name || "the value"} ${problem}`, { field: name });
  }
}

const DIGEST_PREFIX = "sha256:";
const WHOLE_NUMBERS: Partial<Record<ScalarType, [number, number]>> = {
  [ScalarType.INT32]: [-(2 ** 31), 2 ** 31 - 1],
  [ScalarType.UINT32]: [0, 2 ** 32 - 1],
  [ScalarType.FIXED32]: [0, 2 ** 32 - 1],
  [ScalarType.UINT64]: [0, Number.MAX_SAFE_INTEGER],
  [ScalarType.FIXED64]: [0, Number.MAX_SAFE_INTEGER],
};

function plain(value: unknown): unknown {
  return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isMissing(value: unknown): boolean {
  return value === null || value === "NaN" || Number.isNaN(value);
}

function wrong(value: unknown, path: Path, wanted: string): ShorthandError {
  const text = typeof value === "string" ? JSON.stringify(value.slice(0, 60)) : undefined;
  const shown = Array.isArray(value)
    ? `a list of ${value.length}`
    : isObject(value)
      ? "an object"
      : (text ?? String(value));
  return new ShorthandError(path, `is ${shown}; it must be ${wanted}`);
}

function readColor(css: string, path: Path): number[] {
  const channels = parseColor(css);
  if (typeof channels !== "string") return channels;
  throw new ShorthandError(
    path,
    `is ${JSON.stringify(css.slice(0, 60))}, which is not a colour${channels}`,
  );
}

function readScalar(type: ScalarType, value: unknown, path: Path): unknown {
  if (type === ScalarType.STRING) {
    if (typeof value === "string") return value;
    throw wrong(value, path, "a string");
  }
  if (type === ScalarType.BOOL) {
    if (typeof value === "boolean") return value;
    throw wrong(value, path, "true or false");
  }
  if (type === ScalarType.BYTES) {
    if (value instanceof Uint8Array) return value;
    throw wrong(value, path, "a Uint8Array");
  }
  const long = type === ScalarType.UINT64 || type === ScalarType.FIXED64;
  if (long && typeof value === "bigint") return value;
  if (type === ScalarType.FIXED32 && typeof value === "string" && !/^\d/.test(value))
    return readColor(value, path)
      .slice(0, 3)
      .reduce((packed, channel) => packed * 256 + Math.round(channel * 255), 0);
  // Protobuf's JSON lets a number be a string.
  const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  if (typeof number !== "number" || Number.isNaN(number)) throw wrong(value, path, "a number");
  if (!Number.isFinite(type === ScalarType.FLOAT ? Math.fround(number) : number))
    throw wrong(value, path, "finite");
  const range = WHOLE_NUMBERS[type];
  if (range && !(Number.isInteger(number) && number >= range[0] && number <= range[1])) {
    throw wrong(value, path, `a whole number from ${range[0]} to ${range[1]}`);
  }
  // Rounded now, since a number just above the largest float would be refused.
  return long ? BigInt(number) : type === ScalarType.FLOAT ? Math.fround(number) : number;
}

function readEnum(type: DescEnum, value: unknown, path: Path): number {
  const given =
    typeof value === "string" || typeof value === "number" ? folded(String(value)) : undefined;
  const found = type.values.find((one) =>
    [one.localName, one.name, String(one.number)].some((name) => folded(name) === given),
  );
  if (found) return found.number;
  const names = type.values.slice(1).map((one) => one.localName.toLowerCase());
  throw wrong(value, path, `one of ${names.join(", ")}${hintFor(given ?? "", names)}`);
}

const fieldsByType = new Map<DescMessage, Map<string, DescField>>();

function findField(type: DescMessage, key: string, path: Path): DescField {
  const fields =
    fieldsByType.get(type) ?? new Map(type.fields.map((field) => [folded(field.name), field]));
  fieldsByType.set(type, fields);
  const field = fields.get(folded(key));
  if (field) return field;
  const hint = hintFor(
    key,
    type.fields.map((one) => one.jsonName),
  );
  throw new ShorthandError([...path, key], `is not a field of ${type.name}${hint}`);
}

class Reader {
  constructor(private readonly onFile?: OnFile) {}

  message(type: DescMessage, given: unknown, path: Path): ReflectMessage {
    let value = plain(given);
    if (isMessage(value, type)) return reflect(type, value);
    if (type === AssetSchema && !isObject(value)) return reflect(type, this.#asset(value, path));
    if (type === ColorSchema && typeof value === "string") value = readColor(value, path);
    const object = isObject(value) ? value : expanded(type, value);
    if (object === undefined) throw wrong(value, path, formsOf(type));
    const message = reflect(type);
    const seen = new Map<object, string>();
    for (const [key, member] of Object.entries(object)) {
      const field = findField(type, key, path);
      if (member === null || member === undefined) continue;
      const earlier = seen.get(field.oneof ?? field);
      if (earlier !== undefined)
        throw new ShorthandError(path, `has both "${earlier}" and "${key}"; give only one`);
      seen.set(field.oneof ?? field, key);
      this.#field(message, field, field.scalar === ScalarType.BYTES ? member : plain(member), [
        ...path,
        key,
      ]);
    }
    // So that every way to write a colour gives the same message.
    if (isMessage(message.message, ColorSchema) && message.message.a === 1)
      delete message.message.a;
    return message;
  }

  #field(message: ReflectMessage, field: DescField, value: unknown, path: Path): void {
    if (field.fieldKind === "map") {
      if (!isObject(value)) throw wrong(value, path, "an object, keyed by name");
      for (const [key, entry] of Object.entries(value)) {
        // Protobuf-ES keeps a map in a plain object, which would lose it.
        if (key === "__proto__")
          throw new ShorthandError([...path, key], "is a name that the web SDK cannot send");
        message.get(field).set(key, this.#value(field, entry, [...path, key]));
      }
    } else if (field.fieldKind === "list") {
      if (!Array.isArray(value)) throw wrong(value, path, "a list");
      const list = message.get(field);
      const { stride, orNan } = getOption(field, rule);
      for (const [index, given] of value.entries()) {
        const item = plain(given);
        const group: unknown[] = stride > 0 && Array.isArray(item) ? item : [item];
        if (group === item && group.length !== stride)
          throw wrong(item, [...path, index], `a list of ${stride}`);
        for (const one of group)
          list.add(orNan && isMissing(one) ? NaN : this.#value(field, one, [...path, index]));
      }
    } else {
      message.set(field, this.#value(field, value, path));
    }
  }

  #value(field: DescField, value: unknown, path: Path): unknown {
    if (field.message) return this.message(field.message, value, path);
    return field.enum ? readEnum(field.enum, value, path) : readScalar(field.scalar, value, path);
  }

  #asset(value: unknown, path: Path): Asset {
    if (typeof value === "string" && value.startsWith(DIGEST_PREFIX))
      return create(AssetSchema, { sha256: value.slice(DIGEST_PREFIX.length) });
    if (typeof value !== "string" || !this.onFile)
      throw wrong(value, path, this.onFile ? "a file's path" : "an asset that has been uploaded");
    const asset = create(AssetSchema);
    this.onFile(value, asset, path);
    return asset;
  }
}

/** It throws a ShorthandError. A value that is such a message already is returned as it is. */
export function fromShorthand<D extends DescMessage>(
  type: D,
  value: unknown,
  onFile?: OnFile,
): MessageShape<D> {
  return new Reader(onFile).message(type, value, []).message as MessageShape<D>;
}
