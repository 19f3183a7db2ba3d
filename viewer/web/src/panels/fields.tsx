// The inspector's inputs. Each reports a value once it is settled, and goes back if that is refused.
import type { JSX, TargetedEvent } from "preact";
import { useState } from "preact/hooks";
import { colorToHex, type v1 } from "scenecast";
import { report } from "../components/notices.js";

interface FieldProps<Shown, Given = Shown> {
  label: string;
  value: Shown;
  onChange: (value: Given) => Promise<void> | void;
}

/** What is being typed must not jump when the scene changes. */
function DraftInput({
  value,
  onChange,
  ...attributes
}: Omit<FieldProps<string>, "label"> & {
  type: "number" | "range" | "color";
  "aria-label": string;
  step?: string;
  min?: number;
  max?: number;
}): JSX.Element {
  // It stays until the scene's own value has changed.
  const [draft, setDraft] = useState<{ text: string; over?: string }>();
  const text = draft && (draft.over === undefined || draft.over === value) ? draft.text : value;
  if (draft?.over !== undefined && draft.over !== value) setDraft(undefined);
  const settle = ({ currentTarget: input }: TargetedEvent<HTMLInputElement>): void => {
    setDraft(input.value === "" ? undefined : { text: input.value, over: value });
    if (input.value === "") return;
    Promise.resolve(onChange(input.value)).catch((error: unknown) => {
      setDraft(undefined);
      report(error);
    });
  };
  return (
    <input
      {...attributes}
      value={text}
      onInput={(event) => setDraft({ text: event.currentTarget.value })}
      onChange={settle}
      onBlur={() => draft?.over === undefined && setDraft(undefined)}
    />
  );
}

function rounded(value: number): string {
  return String(
    Math.abs(value) < 1e-9
      ? 0
      : Math.abs(value) < 1
        ? Number(value.toPrecision(3))
        : Number(value.toFixed(3)),
  );
}

export function VectorField({ label, value, onChange }: FieldProps<number[]>): JSX.Element {
  // The scene may not yet have told of a change to the input before.
  const [sent, setSent] = useState<{ value: number[]; over: string }>();
  const change = (index: number, text: string): Promise<void> => {
    const next = (sent?.over === value.join() ? sent.value : value).with(index, Number(text));
    setSent({ value: next, over: value.join() });
    return Promise.resolve(onChange(next)).catch((error: unknown) => {
      setSent(undefined);
      throw error;
    });
  };
  if (sent && sent.over !== value.join()) setSent(undefined);
  return (
    <div class="field">
      <span>{label}</span>
      {["X", "Y", "Z"].map((axis, index) => (
        <DraftInput
          key={axis}
          type="number"
          step="any"
          aria-label={`${label} ${axis}`}
          value={rounded(value[index] ?? 0)}
          onChange={(text) => change(index, text)}
        />
      ))}
    </div>
  );
}

/** With `share` it is a slider from 0 to 1. */
export function NumberField({
  label,
  value,
  onChange,
  share = false,
}: FieldProps<number> & { share?: boolean }): JSX.Element {
  const kind = share
    ? ({ type: "range", min: 0, max: 1, step: "0.01" } as const)
    : ({ type: "number", step: "any" } as const);
  return (
    <label class="field">
      <span>{label}</span>
      <DraftInput
        {...kind}
        aria-label={label}
        value={rounded(value)}
        onChange={(text) => onChange(Number(text))}
      />
    </label>
  );
}

/** It reports each value on the way, so it is for what is not committed. */
export function Slider({
  label,
  onChange,
  ...range
}: FieldProps<number> & { min: number; max: number }): JSX.Element {
  return (
    <label class="field">
      <span>{label}</span>
      <input
        type="range"
        step="any"
        min={range.min}
        max={range.max}
        value={range.value}
        onInput={(event) => void onChange(event.currentTarget.valueAsNumber)}
      />
    </label>
  );
}

/** It keeps the colour's alpha. */
export function ColorField({
  label,
  value,
  onChange,
}: FieldProps<v1.Color | undefined, number[]>): JSX.Element {
  const channelsOf = (hex: string): number[] => [
    ...[1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255),
    value?.a ?? 1,
  ];
  return (
    <label class="field">
      <span>{label}</span>
      <DraftInput
        type="color"
        aria-label={label}
        value={value ? colorToHex(value) : "#ffffff"}
        onChange={(hex) => onChange(channelsOf(hex))}
      />
    </label>
  );
}

export function SwitchField({ label, value, onChange }: FieldProps<boolean>): JSX.Element {
  const change = ({ currentTarget: input }: TargetedEvent<HTMLInputElement>): void => {
    Promise.resolve(onChange(input.checked)).catch((error: unknown) => {
      input.checked = value;
      report(error);
    });
  };
  return (
    <label class="field">
      <span>{label}</span>
      <input type="checkbox" checked={value} onChange={change} />
    </label>
  );
}
