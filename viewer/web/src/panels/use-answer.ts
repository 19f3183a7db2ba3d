import { useEffect, useState } from "preact/hooks";

/** The outcome of the latest `ask`, which is called again when one of `inputs` changes. */
export function useAnswer<T>(
  ask: () => Promise<T>,
  inputs: unknown[],
): { answer?: T; error?: unknown } {
  const [outcome, setOutcome] = useState<{ answer?: T; error?: unknown }>({});
  useEffect(() => {
    let current = true;
    ask().then(
      (answer) => current && setOutcome({ answer }),
      (error: unknown) => current && setOutcome({ error }),
    );
    return () => void (current = false);
  }, inputs);
  return outcome;
}
