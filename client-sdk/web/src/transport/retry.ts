import { Code, hasCode } from "../errors.js";

export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal?.reason as Error);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, milliseconds);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** When to try again after a broken connection. */
export class Backoff {
  #failingSince: number | undefined;

  /** It gives up once it has been failing for `patience` milliseconds. */
  constructor(private readonly patience: number) {}

  /** For an attempt that got somewhere before it failed. */
  reset(): void {
    this.#failingSince = undefined;
  }

  /** Returns when it is time to try again. It throws `error` if that would not help. */
  async wait(error: unknown, signal?: AbortSignal): Promise<void> {
    this.#failingSince ??= performance.now();
    const failing = performance.now() - this.#failingSince;
    if (!hasCode(error, Code.Unavailable) || failing >= this.patience) throw error;
    // At random, so that the clients of a server that restarts do not all return at once.
    const longest = Math.min(Math.max(failing / 2, 50), 2000);
    await sleep(longest * (0.5 + Math.random() / 2), signal);
  }

  async retry<T>(attempt: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        await this.wait(error, signal);
      }
    }
  }
}
