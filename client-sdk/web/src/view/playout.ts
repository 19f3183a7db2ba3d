// Decides when each packet of sound is played and each frame is shown, so that they go together.
//
// A delay is how long after its time on the scene's clock something is seen or heard. Sound gets the picture's delay, or
// the least that its own arrival allows. Where that is more, the picture waits. All times are in seconds.
// viewer/playout.cc does the same.

// A shorter memory would follow each unsteady frame, and break the sound to do so.
const PICTURE_SECONDS = 2;
const FEWEST_FRAMES = 9;
const MOST_FRAMES = 240;
// The sound waits for this share of the frames. Those that come sooner can be held, and the rest are late.
const PICTURE_SHARE = 0.75;
const ARRIVAL_SECONDS = 1;
const MOST_ARRIVALS = 200;
// Against packets that come later than the recent ones did.
const MARGIN = 0.01;
// A gap or a dropped packet can be heard, so the delay may be this far out first.
const TOLERANCE = 0.02;
// For packets that are seldom late, the sound may come this much after the picture.
const MOST_AFTER_PICTURE = 0.025;
const LONGEST_WAIT_FOR_PICTURE = 0.5;
// A held frame may be this far ahead of its sound, since holding it delays the answer to the user's input.
const PICTURE_LEAD = 0.03;
const LONGEST_HOLD = 0.15;
// For so long after the last sound the picture stays in step, for the next one.
const HOLD_AFTER_SOUND = 10;
// A delay that differs by more is from before the scene's clock jumped.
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
  /** When the last packet was played, and with what delay. */
  #played: Arrival | undefined;
  /** The least delay that its arrival allowed. */
  #least = 0;
  #dropping = false;
  /** The oldest are first. */
  #frames: Arrival[] = [];
  /** The packets of the last second, and of the second before. */
  #arrivals: Arrival[] = [];
  #earlierArrivals: Arrival[] = [];

  /** `now` is when the frame was ready for the screen. */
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
    const least = this.#noteArrival({ at: earliest, delay: earliest - sceneTime });
    // One slow frame, such as a view's first, must not hold back a scene that then stands still.
    let ofPicture =
      this.#frames.length > FEWEST_FRAMES / 2 ? quantile(this.#frames, PICTURE_SHARE) : least;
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
    const start = busyUntil >= earliest && busyUntil >= wanted - TOLERANCE ? busyUntil : wanted;
    this.#least = least;
    // A packet that is played as late as it came says nothing of those that follow.
    this.#played = { at: start, delay: Math.min(start - sceneTime, delay + TOLERANCE) };
    return start;
  }

  /** For how long a frame that is ready now should wait for its sound. 0 unless something has been played lately. */
  holdOf(sceneTime: number, now: number): number {
    if (!this.#played || now - this.#played.at > HOLD_AFTER_SOUND) return 0;
    // The last sound may have waited for a picture that is no longer slow.
    const delay = now - this.#played.at > LONGEST_HOLD ? this.#least : this.#played.delay;
    const ahead = sceneTime + delay - now;
    return ahead > STALE ? 0 : clamp(ahead - PICTURE_LEAD, 0, LONGEST_HOLD);
  }

  /** Returns the least delay that the packets allow. */
  #noteArrival(latest: Arrival): number {
    const all = [...this.#earlierArrivals, ...this.#arrivals, latest].filter(
      ({ at, delay }) =>
        latest.at - at <= 2 * ARRIVAL_SECONDS && Math.abs(latest.delay - delay) <= STALE,
    );
    const recent = ({ at }: Arrival): boolean => latest.at - at <= ARRIVAL_SECONDS;
    this.#arrivals = all.filter(recent).slice(-MOST_ARRIVALS);
    this.#earlierArrivals = all.filter((arrival) => !recent(arrival)).slice(-MOST_ARRIVALS);
    // Lateness counts once it has come in two seconds running, so one stall leaves no delay behind.
    const before =
      this.#earlierArrivals.length > 0 ? quantile(this.#earlierArrivals, 0.9) : Infinity;
    return Math.min(quantile(this.#arrivals, 0.9), before) + MARGIN;
  }
}
