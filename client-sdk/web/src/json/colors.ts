// CSS colours. The browser's own parser takes more forms than the other SDKs do, and rounds the alpha.
import names from "color-name";
import { hintFor } from "./spelling.js";

function fromHex(digits: string): number[] | undefined {
  if (!/^([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})$/.test(digits)) return undefined;
  const pairs = digits.length <= 4 ? digits.replace(/./g, "$&$&") : digits;
  return pairs.match(/../g)?.map((pair) => parseInt(pair, 16) / 255);
}

function fromArguments(text: string): number[] | undefined {
  const channels = text
    .split(/[, /\t]+/)
    .filter(Boolean)
    .map((word, index) =>
      word.endsWith("%")
        ? Number(word.slice(0, -1) || NaN) / 100
        : Number(word) / (index < 3 ? 255 : 1),
    );
  const valid =
    channels.length >= 3 &&
    channels.length <= 4 &&
    channels.every((channel) => channel >= 0 && channel <= 1);
  return valid ? channels : undefined;
}

/** Red, green, blue and perhaps alpha, from 0 to 1. For any other text it gives advice, which starts with ";" or is empty. */
export function parseColor(css: string): number[] | string {
  const text = css.trim().toLowerCase();
  if (text.startsWith("#"))
    return fromHex(text.slice(1)) ?? "; after # come 3, 4, 6 or 8 hexadecimal digits";
  const inside = /^rgba?\((.*)\)$/.exec(text)?.[1];
  if (inside !== undefined)
    return (
      fromArguments(inside) ??
      "; rgb() takes three numbers from 0 to 255, and perhaps an alpha from 0 to 1"
    );
  if (text === "transparent") return [0, 0, 0, 0];
  if (Object.hasOwn(names, text))
    return names[text as keyof typeof names].map((level) => level / 255);
  return text.includes("(") || fromHex(text)
    ? "; write #rrggbb, rgb() or a CSS name"
    : hintFor(text, Object.keys(names));
}

/** As "#rrggbb", with no alpha. */
export function colorToHex({ r, g, b }: { r: number; g: number; b: number }): string {
  return `#${[r, g, b]
    .map((channel) =>
      Math.round(channel * 255)
        .toString(16)
        .padStart(2, "0"),
    )
    .join("")}`;
}
