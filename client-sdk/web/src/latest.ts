/**
 * Runs a job for each call, one at a time. Of the calls that come meanwhile only the last is run, so a
 * slow network skips values and does not queue them. A call resolves once no job is left.
 */
export function latest<A extends unknown[]>(
  job: (...values: A) => Promise<unknown>,
): (...values: A) => Promise<void> {
  let waiting: A | undefined;
  let running: Promise<void> | undefined;
  const run = async (): Promise<void> => {
    try {
      for (let values; (values = waiting); ) {
        waiting = undefined;
        await job(...values);
      }
    } finally {
      running = undefined;
    }
  };
  return (...values) => {
    waiting = values;
    return (running ??= Promise.resolve().then(run));
  };
}
