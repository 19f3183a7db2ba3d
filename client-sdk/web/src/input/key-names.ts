// The protocol names a key by its place on a US keyboard, as SDL does.
const NAMES: Partial<Record<string, string>> = {
  Backquote: "`",
  Backslash: "\\",
  BracketLeft: "[",
  BracketRight: "]",
  Comma: ",",
  Enter: "return",
  Equal: "=",
  Minus: "-",
  Period: ".",
  Quote: "'",
  Semicolon: ";",
  Slash: "/",
  NumpadAdd: "keypad +",
  NumpadSubtract: "keypad -",
  NumpadMultiply: "keypad *",
  NumpadDivide: "keypad /",
  NumpadDecimal: "keypad .",
  ControlLeft: "left ctrl",
  ControlRight: "right ctrl",
  MetaLeft: "left gui",
  MetaRight: "right gui",
};

/** From a KeyboardEvent's `code`. */
export function keyName(code: string): string {
  const name =
    NAMES[code] ??
    code
      .replace(/^(Key|Digit|Arrow)/, "")
      .replace(/^Numpad/, "keypad ")
      .replace(/^(Shift|Alt)(Left|Right)$/, "$2 $1");
  return name.toLowerCase().slice(0, 32) || "unknown";
}
