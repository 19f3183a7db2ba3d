// Decides when each packet of sound is played, so that it goes with the picture.
//
// A delay is how long after its time on the scene's clock something is seen or heard. Sound gets the picture's delay, or
// the least that its own arrival allows. All times are in seconds. viewer/playout.cc does the same.

// A shorter memory would follow each unsteady frame, and break the sound to do so.
const PICTURE_SECONDS = 2;
const FEWEST_FRAMES = 9;
const MOST_FRAMES = 240;
const ARRIVALS_REMEMBERED = 100;
// Against packets that come later than the recent ones did.
const MARGIN = 0.01;
// A gap or a dropped packet can be heard, so the delay may be this far out first.
const TOLERANCE = 0.02;
// For packets that are seldom late, the sound may come this much after the picture.
const MOST_AFTER_PICTURE = 0.025;
const LONGEST_WAIT_FOR_PICTURE = 0.5;
// A delay from longer ago, or one that differs by more, is from before the scene's clock jumped.
const STALE = 1;

interface Arrival {
  at: number;
  delay: number;
}

function quantile(arrivals: Arrival[], share: number): number {
  const delays = arrivals.map(({ delay }) => delay).sort((a, b) => a - b);
  return delays[Math.round(share * (delays.length - 1))] ?? 0;
}

const clamp = (value: number, low: number, high: number): number =>
  Math.min(Math.max(value, low), high);

export class Playout {
  #lastFrame: number | undefined;
  #dropping = false;
  /** The oldest are first. */
  #frames: Arrival[] = [];
  #arrivals: Arrival[] = [];

  noteFrame(sceneTime: number, now: number): void {
    // A picture that is repeated says nothing of the delay.
    if (this.#lastFrame === sceneTime) return;
    this.#lastFrame = sceneTime;
    this.#frames = [...this.#frames, { at: now, delay: now - sceneTime }]
      .filter(
        ({ at }, index, all) => now - at <= PICTURE_SECONDS || index >= all.length - FEWEST_FRAMES,
      )
      .slice(-MOST_FRAMES);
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
    const least = quantile(this.#arrivals, 0.9) + MARGIN;
    // One slow frame, such as a view's first, must not hold back a scene that then stands still.
    let ofPicture = this.#frames.length > FEWEST_FRAMES / 2 ? quantile(this.#frames, 0.5) : least;
    if (ofPicture >= least + STALE) ofPicture = least;
    const unbroken = clamp(
      quantile(this.#arrivals, 1) + MARGIN,
      ofPicture,
      ofPicture + MOST_AFTER_PICTURE,
    );
    const delay = clamp(unbroken, least, least + LONGEST_WAIT_FOR_PICTURE);

    const wanted = Math.max(sceneTime + delay, earliest);
    // Once it drops packets it catches up altogether, which makes one break and not many.
    this.#dropping = busyUntil > wanted + (this.#dropping ? TOLERANCE / 4 : TOLERANCE);
    if (this.#dropping) return undefined;
    return busyUntil >= earliest && busyUntil >= wanted - TOLERANCE ? busyUntil : wanted;
  }
}
