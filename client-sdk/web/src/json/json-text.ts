// JSON as people type it, with comments and trailing commas, and the place of each of its values.
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { invalid } from "../errors.js";
import type { Path } from "./reader.js";

const STRING_OR_COMMENT_OR_NO_BREAK_SPACE =
  /("(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[^]*?(?:\*\/|$))|\u00a0/g;

const PROBLEMS: Partial<Record<string, string>> = {
  CommaExpected: "expected a comma",
  ColonExpected: "expected a colon",
  CloseBraceExpected: "expected }",
  CloseBracketExpected: "expected ]",
  EndOfFileExpected: "expected the end of the file",
  PropertyNameExpected: "expected a name in double quotes",
  UnexpectedEndOfComment: "this comment never ends",
  UnexpectedEndOfString: "this string never ends",
  InvalidEscapeCharacter: "this is not an escape of JSON; in a path, write / or \\\\",
  ValueExpected: "expected a value",
};

export class JsonText {
  readonly value: unknown;
  readonly #root: Node;

  /** It throws an error that gives the name, line and column. */
  constructor(
    private readonly text: string,
    private readonly name: string,
  ) {
    if (text.includes("\0"))
      throw invalid(`${name} is not text that a browser can read; save it as UTF-8`);
    const errors: ParseError[] = [];
    try {
      // Text that was pasted from a web page has no-break spaces.
      const spaced = text.replace(
        STRING_OR_COMMENT_OR_NO_BREAK_SPACE,
        (_, kept?: string) => kept ?? " ",
      );
      const root = parseTree(spaced, errors, { allowTrailingComma: true });
      const [first] = errors;
      if (first || !root) {
        const problem = (first && PROBLEMS[printParseErrorCode(first.error)]) ?? "this is not JSON";
        throw invalid(`${this.#placeAt(first?.offset ?? 0)}: ${problem}`);
      }
      this.#check(root);
      this.#root = root;
      this.value = getNodeValue(root);
    } catch (error) {
      throw error instanceof RangeError ? invalid(`${name} is nested too deeply`) : error;
    }
  }

  /** Such as "room.json:9:15", for the value at that path or else the nearest one above it. */
  placeOf(path: Path): string {
    const node = findNodeAtLocation(this.#root, [...path]);
    if (!node) return this.placeOf(path.slice(0, -1));
    return this.#placeAt((node.parent?.type === "property" ? node.parent : node).offset);
  }

  #placeAt(offset: number): string {
    const lines = this.text.slice(0, offset).split(/\r\n?|\n/);
    return `${this.name}:${lines.length}:${Array.from(lines.at(-1) ?? "").length + 1}`;
  }

  #check(node: Node): void {
    if (node.type === "string" && (node.value as string).includes("\ufffd")) {
      throw invalid(
        `${this.#placeAt(node.offset)}: this string is not UTF-8; save the file as UTF-8`,
      );
    }
    const keys = node.type === "object" ? new Set<unknown>() : undefined;
    for (const child of node.children ?? []) {
      const key: unknown = child.children?.[0]?.value;
      if (keys?.has(key))
        throw invalid(`${this.#placeAt(child.offset)}: ${JSON.stringify(key)} comes twice`);
      keys?.add(key);
      this.#check(child);
    }
  }
}

/** `name` starts the message of an error. */
export function parseJson(text: string, name = "text"): unknown {
  return new JsonText(text, name).value;
}
