import { type DescMessage, fromBinary, type MessageShape } from "@bufbuild/protobuf";

export function concatenated(pieces: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}

/** Joins the messages that the server had to send in fragments. */
export async function* wholeMessages<D extends DescMessage>(
  schema: D,
  messages: AsyncIterable<MessageShape<D> & { fragment: Uint8Array; moreFragments: boolean }>,
): AsyncGenerator<MessageShape<D>> {
  const fragments: Uint8Array[] = [];
  for await (const message of messages) {
    if (message.fragment.length === 0) {
      yield message;
      continue;
    }
    fragments.push(message.fragment);
    if (!message.moreFragments) yield fromBinary(schema, concatenated(fragments.splice(0)));
  }
}
