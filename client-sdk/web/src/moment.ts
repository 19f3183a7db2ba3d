import { create } from "@bufbuild/protobuf";
import { type Moment, MomentSchema } from "../gen/index.js";
import { invalid } from "./errors.js";

/** A revision at its last tick, or at a tick of its own. The `position` of a frame or a commit will do. */
export type MomentLike =
  | bigint
  | number
  | { revision: bigint | number; tick?: bigint | number; epoch?: bigint };

function whole(value: bigint | number, name: string): bigint {
  if (value >= 0 && (typeof value === "bigint" || Number.isInteger(value))) return BigInt(value);
  throw invalid(`the ${name} is ${value}; it must be a whole number, from 0`);
}

export function momentOf(given: MomentLike | undefined): Moment | undefined {
  if (given === undefined) return undefined;
  const { revision, tick, epoch } = typeof given === "object" ? given : { revision: given };
  return create(MomentSchema, {
    epoch,
    revision: whole(revision, "revision"),
    tick: tick === undefined ? undefined : whole(tick, "tick"),
  });
}
