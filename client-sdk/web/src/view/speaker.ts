// Plays a view's sound, with WebCodecs and Web Audio.
import type * as v1 from "../../gen/index.js";
import { Playout } from "./playout.js";

const RATE = 48_000;
const TICKS_A_SECOND = 60;
// Packets that are being decoded. Past it, new ones are dropped.
const MOST_DECODING = 200;
// In seconds. The context renders in blocks, and may be at work on the next one.
const LEAD = 0.005;

/** WebCodecs is absent over plain HTTP to anything but localhost. */
export function playsSound(): boolean {
  return "AudioDecoder" in globalThis && "AudioContext" in globalThis;
}

const now = (): number => performance.now() / 1000;

/** It takes nothing of the browser's until the first sound comes. */
export class Speaker {
  readonly #playout = new Playout();
  readonly #closing = new AbortController();
  #context: AudioContext | undefined;
  #decoder: AudioDecoder | undefined;
  /** The scene's time of each packet in the decoder, whose own timestamps would close up the gaps. */
  #decoding: number[] = [];
  /** On the context's clock. */
  #busyUntil = 0;

  /** For each frame, as it goes to the screen. */
  noteFrame(frame: v1.Frame): void {
    this.#playout.noteFrame(Number(frame.info?.position?.tick ?? 0) / TICKS_A_SECOND, now());
  }

  take(packet: v1.AudioPacket): void {
    const context = (this.#context ??= this.#newContext());
    if (context.state !== "running" || this.#decoding.length >= MOST_DECODING) return;
    if (this.#decoder?.state !== "configured") this.#decoder = this.#newDecoder(context);
    this.#decoding.push(Number(packet.time) / RATE);
    this.#decoder.decode(new EncodedAudioChunk({ type: "key", timestamp: 0, data: packet.data }));
  }

  close(): void {
    this.#closing.abort();
    if (this.#decoder?.state === "configured") this.#decoder.close();
    this.#context?.close().catch(() => undefined);
  }

  #newContext(): AudioContext {
    const context = new AudioContext({ sampleRate: RATE, latencyHint: "interactive" });
    // A browser keeps a page silent until its user has done something.
    for (const type of ["pointerup", "keydown"]) {
      addEventListener(type, () => void context.resume().catch(() => undefined), {
        capture: true,
        signal: this.#closing.signal,
      });
    }
    return context;
  }

  #newDecoder(context: AudioContext): AudioDecoder {
    this.#decoding = [];
    const decoder = new AudioDecoder({
      output: (sound) => {
        this.#play(context, sound, this.#decoding.shift() ?? 0);
        sound.close();
      },
      // That closes it, and the next packet makes another.
      error: () => (this.#decoding = []),
    });
    decoder.configure({ codec: "opus", sampleRate: RATE, numberOfChannels: 2 });
    return decoder;
  }

  #play(context: AudioContext, sound: AudioData, sceneTime: number): void {
    const { currentTime } = context;
    // What is played at a time of the context's is heard this much later on the page's clock.
    const offset = now() - currentTime + context.baseLatency + (context.outputLatency || 0);
    const busyUntil = this.#busyUntil + offset;
    const heardAt = this.#playout.startOf(sceneTime, currentTime + LEAD + offset, busyUntil);
    if (heardAt === undefined) return;
    const buffer = context.createBuffer(2, sound.numberOfFrames, RATE);
    for (const planeIndex of [0, 1])
      sound.copyTo(buffer.getChannelData(planeIndex), { planeIndex, format: "f32-planar" });
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    // On a whole sample, or the joins would click.
    const start = Math.round((heardAt - offset) * RATE) / RATE;
    source.start(start);
    this.#busyUntil = start + buffer.duration;
  }
}
