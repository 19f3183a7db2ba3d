// The type of a message as a scene file writes it. It is worked out from the generated message.
import type { Message } from "@bufbuild/protobuf";
import type * as v1 from "../../gen/index.js";

type Numbers = readonly number[] | Float32Array | Float64Array | Uint32Array;
type ColorValue = string | Numbers;
type NamedByString =
  | v1.Texture
  | v1.Shader
  | v1.MaterialGraph
  | v1.CameraTexture
  | v1.Text
  | v1.Asset;

/** The forms that a message takes besides an object. */
type Abbreviation<T> = T extends v1.Color
  ? ColorValue
  : T extends v1.Vec2 | v1.Vec3 | v1.Quat
    ? Numbers
    : T extends v1.Amount
      ? number | readonly [number, number]
      : T extends v1.Colors
        ? ColorValue | readonly ColorValue[]
        : T extends v1.Frames
          ? string | number | Numbers | readonly string[]
          : T extends v1.ShaderValue
            ? number | boolean | ColorValue
            : T extends v1.GraphValue
              ? string | number | Numbers
              : T extends NamedByString
                ? string
                : never;

type Value<T> = [T] extends [Message]
  ? Shorthand<T> | Abbreviation<T> | T
  : [T] extends [number[]]
    ? Numbers | readonly Numbers[]
    : [T] extends [(infer Item)[]]
      ? readonly Value<Item>[]
      : [T] extends [bigint]
        ? bigint | number
        : [T] extends [number]
          ? `${number}` extends `${T}`
            ? number
            : T | string // An enum.
          : [T] extends [Record<string, infer Entry>]
            ? Record<string, Value<Entry>>
            : T;

interface Oneof {
  case: string | undefined;
}
type Cases<T> = Extract<T[keyof T], { case: string; value: unknown }>;

/** Every field is optional, and the members of a oneof are fields like the others. */
export type Shorthand<T> = {
  [K in keyof T as K extends `$${string}` ? never : T[K] extends Oneof ? never : K]?: Value<
    NonNullable<T[K]>
  >;
} & { [C in Cases<T> as C["case"]]?: Value<C["value"]> };
