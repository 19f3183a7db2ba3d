// Turns packets into pictures: H.264 with WebCodecs where a page has that, and otherwise JPEG.
import { Codec } from "../../gen/index.js";
import type { Packet } from "./view-stream.js";

/** It may be larger than its frame. */
export type Picture = ImageBitmap | ImageData | VideoFrame;

export interface DecoderListener {
  /** A picture has been decoded. Returns the milliseconds for which to hold it back. */
  decoded(packet: Packet): number;
  /** It must use the picture before it returns. */
  show(picture: Picture, packet: Packet): void;
  /** The video decoder has failed. The next must start from a keyframe, in one of `Decoder.codecs`. */
  restart(): void;
}

// A decoder that holds a frame back would never show the last one of a motion.
const LONGEST_DECODE_MILLISECONDS = 3000;
const SEQUENCE_PARAMETER_SET = 7;

/** Such as "avc1.64001f", from the profile and level in a keyframe. */
export function codecStringOf(keyframe: Uint8Array): string | undefined {
  for (let at = 0; at + 6 < keyframe.length; at++) {
    const starts = keyframe[at] === 0 && keyframe[at + 1] === 0 && keyframe[at + 2] === 1;
    if (!starts || ((keyframe[at + 3] ?? 0) & 31) !== SEQUENCE_PARAMETER_SET) continue;
    return `avc1.${Array.from(keyframe.subarray(at + 4, at + 7), (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  }
  return undefined;
}

/** WebCodecs is absent over plain HTTP to anything but localhost. */
export async function decodesVideo(): Promise<boolean> {
  return (
    "VideoDecoder" in globalThis &&
    (await VideoDecoder.isConfigSupported({ codec: "avc1.640028" })).supported === true
  );
}

/**
 * A frame that the processor decoded is converted here. Drawn as it is, Chromium keeps a converted copy of each in a
 * cache that grows to hundreds of megabytes. A browser that cannot convert one answers with the size of its planes.
 */
async function pictureOf(frame: VideoFrame): Promise<Picture> {
  const { displayWidth: width, displayHeight: height } = frame;
  const rgba = { format: "RGBA" } as const;
  if (frame.format !== "I420" || frame.allocationSize(rgba) !== 4 * width * height) return frame;
  try {
    const pixels = new ImageData(width, height);
    await frame.copyTo(pixels.data, rgba);
    return pixels;
  } finally {
    frame.close();
  }
}

export class Decoder {
  /** What is left to try for video, best first. */
  readonly #ways: HardwareAcceleration[];
  #video: VideoDecoder | undefined;
  #configured = "";
  #decoding: Packet[] = [];
  #watchdog: ReturnType<typeof setTimeout> | undefined;
  #lastShown: Promise<void> = Promise.resolve();
  #closed = false;

  constructor(
    video: boolean,
    private readonly listener: DecoderListener,
  ) {
    this.#ways = video ? ["no-preference", "prefer-software"] : [];
  }

  /** Those that it can still decode, best first. */
  get codecs(): Codec[] {
    return this.#ways.length > 0 ? [Codec.H264, Codec.JPEG] : [Codec.JPEG];
  }

  decode(packet: Packet): void {
    if (packet.frame.info?.codec === Codec.H264) this.#decodeVideo(packet);
    else this.#decodeImage(packet);
  }

  close(): void {
    this.#closed = true;
    this.#dropVideo();
  }

  #decodeImage(packet: Packet): void {
    const type = packet.frame.info?.codec === Codec.PNG ? "image/png" : "image/jpeg";
    const blob = new Blob([packet.frame.data as Uint8Array<ArrayBuffer>], { type });
    this.#showInOrder(createImageBitmap(blob), packet);
  }

  #showInOrder(decoding: Promise<Picture>, packet: Packet): void {
    const decoded = decoding.catch(() => undefined);
    const held = decoded.then(async () => {
      const milliseconds = this.listener.decoded(packet);
      if (milliseconds <= 0) return;
      // Waiting to ask would lower the frame rate.
      packet.askForNext();
      await new Promise((resolve) => setTimeout(resolve, milliseconds));
    });
    this.#lastShown = this.#lastShown.then(async () => {
      const [picture] = await Promise.all([decoded, held]);
      if (picture && !this.#closed) this.listener.show(picture, packet);
      else packet.done();
      if (picture && "close" in picture) picture.close();
    });
  }

  #decodeVideo(packet: Packet): void {
    const { keyframe, data, number } = packet.frame;
    if (this.#ways.length === 0 || (!keyframe && !this.#video)) {
      packet.done();
      return;
    }
    if (this.#decoding.push(packet) === 1) this.#watch();
    try {
      const video = (this.#video ??= this.#newVideoDecoder());
      if (keyframe) this.#configure(video, packet);
      video.decode(
        new EncodedVideoChunk({
          type: keyframe ? "key" : "delta",
          timestamp: Number(number),
          data,
        }),
      );
    } catch {
      this.#fail(true);
    }
  }

  #newVideoDecoder(): VideoDecoder {
    return new VideoDecoder({
      output: (picture) => {
        // A decoder may skip a frame, but does not reorder ours.
        const index = this.#decoding.findIndex(
          ({ frame }) => Number(frame.number) === picture.timestamp,
        );
        const packet = this.#decoding.splice(0, index + 1).pop();
        this.#watch();
        if (packet) this.#showInOrder(pictureOf(picture), packet);
        else picture.close();
      },
      // The browser takes back a decoder that has been idle, which is no fault of the decoder's.
      error: (error) => this.#fail(error.name !== "QuotaExceededError"),
    });
  }

  #configure(video: VideoDecoder, { frame }: Packet): void {
    const codec = codecStringOf(frame.data) ?? "";
    const wanted = [codec, frame.info?.width, frame.info?.height].join();
    if (wanted === this.#configured) return;
    this.#configured = wanted;
    video.configure({ codec, optimizeForLatency: true, hardwareAcceleration: this.#ways[0] });
  }

  #watch(): void {
    clearTimeout(this.#watchdog);
    if (this.#decoding.length === 0) return;
    // In two steps, so that a page that was itself stalled first gets its turn.
    this.#watchdog = setTimeout(() => {
      this.#watchdog = setTimeout(
        () => this.#fail(!document.hidden),
        LONGEST_DECODE_MILLISECONDS / 2,
      );
    }, LONGEST_DECODE_MILLISECONDS / 2);
  }

  #fail(tryAnother: boolean): void {
    if (tryAnother) this.#ways.shift();
    this.#dropVideo();
    this.listener.restart();
  }

  #dropVideo(): void {
    if (this.#video?.state !== "closed") this.#video?.close();
    this.#video = undefined;
    this.#configured = "";
    this.#decoding.splice(0).pop()?.done();
    this.#watch();
  }
}
