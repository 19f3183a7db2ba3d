// Joins Opus packets with no decoding, as section 3.2.5 of RFC 6716 allows.
import { concatenated } from "../transport/fragments.js";

/** Of 10 ms each, since a packet may last 120. */
export const MOST_JOINED = 12;

/** Makes one packet of as many as it can from the start of `packets`, and says how many that took. */
export function joinOpus(packets: Uint8Array[]): { data: Uint8Array; count: number } {
  // The first byte gives the mode, and its low bits are 0 in a packet of one frame.
  const mode = packets[0]?.[0] ?? 0;
  let count = 1;
  while (mode % 4 === 0 && count < MOST_JOINED && packets[count]?.[0] === mode) count++;
  if (count === 1) return { data: packets[0] ?? new Uint8Array(), count };
  const frames = packets.slice(0, count).map((packet) => packet.subarray(1));
  const lengths = frames
    .slice(0, -1)
    .flatMap(({ length }) => (length < 252 ? [length] : [252 + (length % 4), (length - 252) >> 2]));
  return {
    data: concatenated([Uint8Array.of(mode | 3, 0x80 | count, ...lengths), ...frames]),
    count,
  };
}
