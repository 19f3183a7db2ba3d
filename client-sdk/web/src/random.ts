import { bytesToHex, randomBytes } from "@noble/hashes/utils";

/** 32 hexadecimal digits that nobody can guess. */
export function randomKey(): string {
  return bytesToHex(randomBytes(16));
}
