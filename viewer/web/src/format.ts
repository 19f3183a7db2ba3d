// Numbers and times for people.

export function counted(count: number | bigint, noun: string): string {
  return `${count.toLocaleString()} ${noun}${Number(count) === 1 ? "" : "s"}`;
}

export function megabytes(bytes: number): string {
  return (bytes / 1e6).toFixed(1);
}

/** Such as "2.5 m" or "12.25 mm". */
export function length(metres: number): string {
  const [size, unit] = metres < 1 ? [metres * 1000, "mm"] : [metres, "m"];
  return `${Number(size.toFixed(unit === "m" ? 3 : 2))} ${unit}`;
}

const UNITS = [
  ["year", 31_557_600],
  ["month", 2_629_800],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** Such as "3 minutes ago" or "in 7 days". */
export function relativeTime(time: { seconds: bigint } | undefined): string {
  const seconds = Number(time?.seconds ?? 0) - Date.now() / 1000;
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= 0.95 * length);
  if (!unit) return seconds > 5 ? "in under a minute" : "just now";
  return new Intl.RelativeTimeFormat("en").format(Math.round(seconds / unit[1]), unit[0]);
}
