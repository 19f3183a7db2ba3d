// Decides when each packet of sound is played, so that it goes with the picture.
//
// A delay is how long after its time on the scene's clock something is seen or heard. Sound gets the picture's delay, or
// the least that its own arrival allows. All times are in seconds. viewer/playout.cc does the same.

const FRAMES_REMEMBERED = 9;
const ARRIVALS_REMEMBERED = 100;
// Against packets that come later than the recent ones did.
const MARGIN = 0.01;
// A gap or a dropped packet can be heard, so the delay may be this far out first.
const TOLERANCE = 0.02;
const LONGEST_WAIT_FOR_PICTURE = 0.5;
// A delay from longer ago, or one that differs by more, is from before the scene's clock jumped.
const STALE = 1;

function quantile(values: number[], share: number): number {
  return [...values].sort((a, b) => a - b)[Math.floor(share * values.length)] ?? 0;
}

export class Playout {
  #lastFrame: number | undefined;
  /** The oldest are first. */
  #pictureDelays: number[] = [];
  #arrivals: { at: number; delay: number }[] = [];

  noteFrame(sceneTime: number, now: number): void {
    // A picture that is repeated says nothing of the delay.
    if (this.#lastFrame === sceneTime) return;
    this.#lastFrame = sceneTime;
    this.#pictureDelays = [...this.#pictureDelays, now - sceneTime].slice(-FRAMES_REMEMBERED);
  }

  /**
   * `earliest` is when something that is played now would be heard, and `busyUntil` is when what has been played so far
   * ends. Undefined if the packet is to be dropped.
   */
  startOf(sceneTime: number, earliest: number, busyUntil: number): number | undefined {
    const latest = { at: earliest, delay: earliest - sceneTime };
    this.#arrivals = [...this.#arrivals, latest]
      .filter((old) => latest.at - old.at <= STALE && Math.abs(latest.delay - old.delay) <= STALE)
      .slice(-ARRIVALS_REMEMBERED);
    const delays = this.#arrivals.map((arrival) => arrival.delay);
    let delay = quantile(delays, 0.9) + MARGIN;
    // One slow frame, such as a view's first, must not hold back a scene that then stands still.
    if (this.#pictureDelays.length > FRAMES_REMEMBERED / 2) {
      const ofPicture = quantile(this.#pictureDelays, 0.5);
      if (ofPicture < delay + STALE)
        delay = Math.min(Math.max(ofPicture, delay), delay + LONGEST_WAIT_FOR_PICTURE);
    }

    const wanted = Math.max(sceneTime + delay, earliest);
    if (busyUntil > wanted + TOLERANCE) return undefined;
    return busyUntil >= earliest && busyUntil >= wanted - TOLERANCE ? busyUntil : wanted;
  }
}
