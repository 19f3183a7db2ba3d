// Plays a view's sound, with WebCodecs and Web Audio.
import type * as v1 from "../../gen/index.js";
import { joinOpus, MOST_JOINED } from "./opus.js";
import { Playout } from "./playout.js";

const RATE = 48_000;
const PACKET_SAMPLES = 480;
const TICKS_A_SECOND = 60;
// Packets that wait for the decoder. Past it, the oldest are dropped.
const MOST_WAITING = 100;
// In seconds. The context renders in blocks, and may be at work on the next one.
const LEAD = 0.005;

/** WebCodecs is absent over plain HTTP to anything but localhost. */
export function playsSound(): boolean {
  return "AudioDecoder" in globalThis && "AudioContext" in globalThis;
}

const now = (): number => performance.now() / 1000;

/** What is played at a time of the context's is heard this much later on the page's clock. */
function clockOffsetOf(context: AudioContext): number {
  const { contextTime, performanceTime } = context.getOutputTimestamp();
  // It is steadier than `currentTime`, but 0 until the first sound has been put out.
  if (contextTime && performanceTime) return performanceTime / 1000 - contextTime;
  return now() - context.currentTime + context.baseLatency + (context.outputLatency || 0);
}

/** It takes nothing of the browser's until the first sound comes. */
export class Speaker {
  readonly #playout = new Playout();
  readonly #closing = new AbortController();
  #context: AudioContext | undefined;
  #decoder: AudioDecoder | undefined;
  #waiting: v1.AudioPacket[] = [];
  /** The scene's time of each packet in the decoder, whose own timestamps would close up the gaps. */
  #decoding: number[] = [];
  /** On the context's clock. */
  #busyUntil = 0;

  /** For each frame, once it could go to the screen. Returns the seconds for which it should wait for its sound. */
  noteFrame(frame: v1.Frame): number {
    const sceneTime = Number(frame.info?.position?.tick ?? 0) / TICKS_A_SECOND;
    this.#playout.noteFrame(sceneTime, now());
    return this.#playout.holdOf(sceneTime, now());
  }

  take(packet: v1.AudioPacket): void {
    const context = (this.#context ??= this.#newContext());
    if (context.state !== "running") return;
    this.#waiting = [...this.#waiting, packet].slice(-MOST_WAITING);
    this.#decode(context);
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

  /** Each chunk costs turns of the page's thread. A busy page has too few for 100 a second, so those that wait go as one. */
  #decode(context: AudioContext): void {
    // A decoder may also want more before it answers.
    const full = this.#waiting.length >= MOST_JOINED && this.#decoding.length < MOST_WAITING;
    if ((this.#decoding.length > 0 && !full) || this.#closing.signal.aborted) return;
    if (this.#decoder?.state !== "configured") this.#decoder = this.#newDecoder(context);
    while (this.#waiting.length > 0) {
      const { data, count } = joinOpus(this.#waiting.map((packet) => packet.data));
      for (const { time } of this.#waiting.splice(0, count))
        this.#decoding.push(Number(time) / RATE);
      this.#decoder.decode(new EncodedAudioChunk({ type: "key", timestamp: 0, data }));
    }
  }

  #newDecoder(context: AudioContext): AudioDecoder {
    const decoder = new AudioDecoder({
      output: (sound) => {
        for (let from = 0; from < sound.numberOfFrames; from += PACKET_SAMPLES)
          this.#play(context, sound, from, this.#decoding.shift() ?? 0);
        sound.close();
        this.#decode(context);
      },
      // That closes it, and the next packet makes another.
      error: () => (this.#decoding = []),
    });
    decoder.configure({ codec: "opus", sampleRate: RATE, numberOfChannels: 2 });
    return decoder;
  }

  /** One packet's samples, from `frameOffset` on. */
  #play(context: AudioContext, sound: AudioData, frameOffset: number, sceneTime: number): void {
    const offset = clockOffsetOf(context);
    const earliest = context.currentTime + LEAD + offset;
    const heardAt = this.#playout.startOf(sceneTime, earliest, this.#busyUntil + offset);
    if (heardAt === undefined) return;
    const frameCount = Math.min(PACKET_SAMPLES, sound.numberOfFrames - frameOffset);
    const buffer = context.createBuffer(2, frameCount, RATE);
    for (const planeIndex of [0, 1])
      sound.copyTo(buffer.getChannelData(planeIndex), {
        planeIndex,
        frameOffset,
        frameCount,
        format: "f32-planar",
      });
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    // On a whole sample, or the joins would click.
    const start = Math.round((heardAt - offset) * RATE) / RATE;
    source.start(start);
    this.#busyUntil = start + buffer.duration;
  }
}
