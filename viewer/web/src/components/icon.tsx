import type { JSX } from "preact";

// Strokes on a grid of 24.
const PATHS = {
  back: "M15 5l-7 7 7 7",
  camera: "M3 8h4l2-3h6l2 3h4v11H3zM12 16.5a3.5 3.5 0 100-7 3.5 3.5 0 000 7z",
  chevron: "M9 6l6 6-6 6",
  close: "M6 6l12 12M18 6L6 18",
  cube: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  dot: "M12 15a3 3 0 100-6 3 3 0 000 6z",
  eye: "M2 12c3-5 6-7 10-7s7 2 10 7c-3 5-6 7-10 7s-7-2-10-7zM12 15a3 3 0 100-6 3 3 0 000 6z",
  eyeOff: "M3 10c3 3 6 4.5 9 4.5s6-1.5 9-4.5M12 15v3M6.5 13.5L5 16M17.5 13.5L19 16",
  fit: "M3 8V3h5M16 3h5v5M21 16v5h-5M8 21H3v-5M9 9h6v6H9z",
  flip: "M8 4v16M5 7l3-3 3 3M16 4v16M13 17l3 3 3-3",
  fly: "M21 3L3 11l7 3 3 7zM10 14l4-4",
  fullScreen: "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6",
  gyro: "M9 4h6v16H9zM5 9c-2 2-2 4 0 6M19 9c2 2 2 4 0 6",
  help: "M12 21a9 9 0 100-18 9 9 0 000 18zM9.5 9.5a2.5 2.5 0 114 2c-1 .7-1.5 1.2-1.5 2.2M12 17v.01",
  history: "M4 12a8 8 0 102.5-5.8M6 2v4.5h4.5M12 8v4.5l3 1.5",
  home: "M3 11l9-8 9 8M6 9v11h12V9",
  light: "M9 18h6M10 21h4M9 15c0-2-3-3-3-6a6 6 0 1112 0c0 3-3 4-3 6z",
  link: "M10 14l4-4M8.5 11.5L6 14a2.83 2.83 0 004 4l2.5-2.5M15.5 12.5L18 10a2.83 2.83 0 00-4-4l-2.5 2.5",
  move: "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
  note: "M4 5h16v11h-9l-4 4v-4H4z",
  panel: "M3 5h18v14H3zM15 5v14",
  redo: "M15 5l5 5-5 5M20 10H9a4.5 4.5 0 000 9h3",
  ruler: "M3 16L16 3l5 5L8 21zM7.5 11.5l2 2M10.5 8.5l2 2M13.5 5.5l2 2",
  scale: "M4 13h7v7H4zM4 9V4h16v16h-5M13 11l4-4M14 7h3v3",
  select: "M6 3l13 9-6 1.5L10 20z",
  sound: "M4 9h4l5-4v14l-5-4H4zM16 9c1.5 1.5 1.5 4.5 0 6M19 6c3 3 3 9 0 12",
  sparks: "M10 4l1.8 5.2L17 11l-5.2 1.8L10 18l-1.8-5.2L3 11l5.2-1.8zM19 15v5M16.5 17.5h5",
  text: "M5 7V5h14v2M12 5v14M9 19h6",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  turn: "M20 12a8 8 0 11-2.5-5.8M18 2v4.5h-4.5",
  undo: "M9 5l-5 5 5 5M4 10h11a4.5 4.5 0 010 9h-3",
  upload: "M12 15V4M7 9l5-5 5 5M4 15v5h16v-5",
  video: "M3 7h12v10H3zM15 11l6-3v8l-6-3",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  shortcut?: string;
  /** For a switch. */
  pressed?: boolean;
  class?: string;
  onClick: () => void;
}

export function IconButton({
  icon,
  label,
  shortcut,
  pressed,
  class: more = "",
  onClick,
}: IconButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class={`icon-button ${more}`}
      aria-label={label}
      title={shortcut ? `${label} (${shortcut})` : label}
      aria-pressed={pressed}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
