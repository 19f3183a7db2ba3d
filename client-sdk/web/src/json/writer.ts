// Messages as plain values, in the short forms that a person would type.
import {
  type DescField,
  type DescMessage,
  isMessage,
  type MessageShape,
  ScalarType,
} from "@bufbuild/protobuf";
import { reflect, type ReflectMessage } from "@bufbuild/protobuf/reflect";
import { AssetSchema, ColorSchema } from "../../gen/index.js";
import { isVector } from "./abbreviations.js";
import { colorToHex } from "./colors.js";

/** The fewest digits that give the same float. */
function shortest(float: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const rounded = Number(float.toPrecision(digits));
    if (Math.fround(rounded) === float) return rounded;
  }
  return float;
}

function valueOf(field: DescField, value: unknown): unknown {
  if (field.message) return messageOf(value as ReflectMessage);
  if (field.enum) return field.enum.value[value as number]?.localName.toLowerCase() ?? value;
  if (field.scalar === ScalarType.FLOAT) return shortest(value as number);
  return typeof value === "bigint" ? String(value) : value;
}

function messageOf(reflected: ReflectMessage): unknown {
  const { message, fields } = reflected;
  if (
    isMessage(message, AssetSchema) &&
    Object.keys(message.files).length === 0 &&
    !message.conversion
  )
    return `sha256:${message.sha256}`;
  if (isMessage(message, ColorSchema) && message.a === undefined) {
    const exact = [message.r, message.g, message.b].every(
      (channel) => Math.fround(Math.round(channel * 255) / 255) === channel,
    );
    if (exact) return colorToHex(message);
  }
  if (isVector(reflected.desc)) {
    return fields
      .filter((field) => field.name !== "a" || reflected.isSet(field))
      .map((field) => valueOf(field, reflected.get(field)));
  }
  return Object.fromEntries(
    fields
      .filter((field) => reflected.isSet(field))
      .map((field) => {
        if (field.fieldKind === "list")
          return [field.jsonName, Array.from(reflected.get(field), (item) => valueOf(field, item))];
        if (field.fieldKind !== "map")
          return [field.jsonName, valueOf(field, reflected.get(field))];
        return [
          field.jsonName,
          Object.fromEntries(
            Array.from(reflected.get(field), ([key, entry]) => [
              String(key),
              valueOf(field, entry),
            ]),
          ),
        ];
      }),
  );
}

/** What a scene file would hold for a node, a material or a scene. An edit takes it back. */
export function toShorthand<D extends DescMessage>(
  type: D,
  message: MessageShape<D>,
): Record<string, unknown> {
  return messageOf(reflect(type, message)) as Record<string, unknown>;
}
