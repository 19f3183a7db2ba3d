// What the toolbar's buttons and the keys do, in one table that the help also shows.
import { v1 } from "scenecast";
import { chooseFiles } from "../components/file-inputs.js";
import type { IconName } from "../components/icon.js";
import { attempt } from "../components/notices.js";
import { SIDES } from "../review/orientation-cube.js";
import type { SceneState, Tool } from "./scene-state.js";

export interface Command {
  label: string;
  /** With none it has only its keys. */
  icon?: IconName;
  /** Such as "F" or "Ctrl+Z". The first is the one that is shown. */
  keys?: string[];
  /** Buttons of one group stand together. */
  group: "camera" | "edit" | "page" | "tool";
  /** For a switch. */
  pressed?: boolean;
  run: () => void;
}

function toggleFullScreen(): void {
  attempt(
    document.fullscreenElement
      ? document.exitFullscreen()
      : document.documentElement.requestFullscreen(),
  );
}

function reviewCommandsOf(state: SceneState): (Command | false)[] {
  const tool = (name: Tool, icon: IconName, label: string, key: string): Command => ({
    group: "tool",
    icon,
    label,
    keys: [key],
    pressed: state.tool.value === name,
    run: () => state.chooseTool(name),
  });
  const key = (label: string, name: string, run: () => void): Command => ({
    group: "tool",
    label,
    keys: [name],
    run,
  });
  return [
    tool("select", "select", "Select", "Q"),
    state.edits && tool("move", "move", "Move handles", "G"),
    state.edits && tool("turn", "turn", "Turn handles", "T"),
    state.edits && tool("scale", "scale", "Scale handles", "Y"),
    tool("measure", "ruler", "Measure", "M"),
    state.edits && tool("note", "note", "Pin a note", "Shift+N"),
    key("Hide the selection, for you", "H", () => state.overrideSelection({ visible: false })),
    key("Isolate the selection", "I", () => state.overrideSelection({ isolate: true })),
    key("Show all", "U", () => state.choices.showAll()),
    ...[...SIDES, "Isometric"].map((side, index) =>
      key(`${side} view`, String(index + 1), () => state.lookFrom(side)),
    ),
  ];
}

/** Only those that this viewer's role and device allow. */
export function commandsOf(state: SceneState): Command[] {
  const { session, flying, edits, reads } = state;
  const steers = !state.seated.value;
  const hasGyro =
    isSecureContext &&
    "DeviceOrientationEvent" in window &&
    matchMedia("(pointer: coarse)").matches;
  const commands: (Command | false)[] = [
    steers && {
      group: "camera",
      icon: "fit",
      label: "Fit to view",
      keys: ["V"],
      run: () => state.fit(),
    },
    steers &&
      reads && {
        group: "camera",
        icon: "home",
        label: "Return to the scene's camera",
        keys: ["R"],
        run: () => state.view.resetCamera(),
      },
    steers && {
      group: "camera",
      icon: "fly",
      label: "Fly",
      keys: ["F"],
      pressed: flying.value,
      run: () => (flying.value = !flying.value),
    },
    hasGyro && {
      group: "camera",
      icon: "gyro",
      label: "Turn with the device",
      pressed: state.gyro.value,
      run: () => state.toggleGyro(),
    },
    edits && {
      group: "edit",
      icon: "undo",
      label: "Undo",
      keys: ["Ctrl+Z"],
      run: () => state.undo(),
    },
    edits && {
      group: "edit",
      icon: "redo",
      label: "Redo",
      keys: ["Ctrl+Shift+Z", "Ctrl+Y"],
      run: () => state.undo(true),
    },
    session.server.readsHistory && {
      group: "edit",
      icon: "history",
      label: "History",
      keys: ["Shift+H"],
      pressed: state.timeline.span.value !== undefined,
      run: () => attempt(state.timeline.toggle()),
    },
    edits &&
      session.may(v1.Role.EDITOR) && {
        group: "edit",
        icon: "upload",
        label: "Add a model or a scene file",
        run: () => chooseFiles(state.addFiles),
      },
    edits && {
      group: "edit",
      label: "Delete the selection",
      keys: ["Delete"],
      run: () => state.deleteSelected(),
    },
    {
      group: "edit",
      label: "Select nothing",
      keys: ["Escape"],
      run: () => {
        state.selected.value = "";
        state.chooseTool("select");
      },
    },
    state.sounds.value && {
      group: "page",
      icon: "sound",
      label: "Sound",
      keys: ["Shift+M"],
      pressed: !state.muted.value,
      run: () => state.toggleSound(),
    },
    {
      group: "page",
      icon: "camera",
      label: "Save a picture",
      keys: ["P"],
      run: () => attempt(state.savePicture()),
    },
    document.fullscreenEnabled && {
      group: "page",
      icon: "fullScreen",
      label: "Full screen",
      keys: ["Shift+F"],
      run: toggleFullScreen,
    },
    reads && {
      group: "page",
      label: "Show the nodes",
      keys: ["N"],
      run: () => state.togglePanel("nodes"),
    },
    ...(steers ? reviewCommandsOf(state) : []),
    {
      group: "page",
      label: "Help",
      keys: ["Shift+?", "?"],
      run: () => (state.dialog.value = "help"),
    },
  ];
  return commands.filter((command) => command !== false);
}

export function runShortcut(state: SceneState, event: KeyboardEvent): void {
  const typing =
    event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
  // A game has all the keys while the view has the focus.
  if (
    typing ||
    event.defaultPrevented ||
    event.altKey ||
    (event.repeat && !event.ctrlKey && !event.metaKey)
  )
    return;
  const name = `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.shiftKey ? "Shift+" : ""}${event.key.length === 1 ? event.key.toUpperCase() : event.key}`;
  const command = commandsOf(state).find(({ keys }) => keys?.includes(name));
  if (!command) return;
  event.preventDefault();
  command.run();
}
