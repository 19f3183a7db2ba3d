"""Reads the --help that CLI11 prints."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Entry:
    """A flag, a positional argument or a subcommand."""
    names: list[str]
    value: str  # A placeholder such as HOST:PORT.
    default: str
    required: bool
    variable: str  # The environment variable that also sets it.
    needs: list[str]
    excludes: list[str]
    meaning: str


@dataclass
class Help:
    description: str
    usage: str
    groups: dict[str, list[Entry]]  # By their headings, such as "Options".
    footer: list[str]  # Paragraphs.


# CLI11 2.1 prints a default as "N=4", and later versions as "N [4]".
SIGNATURE = re.compile(r"""(?P<names>\S+) \s*
    (?P<value>.*?) (?:=(?P<default>.*?) | \s*\[(?P<bracketed>.*?)\])? \s*
    (?P<required>REQUIRED)? \s*
    (?:\(Env:(?P<variable>\w+)\))? \s*
    (?:Needs:(?P<needs>.*?))? (?:Excludes:(?P<excludes>.*))?""", re.X)


def parse_entry(signature: str, meaning: str) -> Entry:
    found = SIGNATURE.fullmatch(signature.strip())
    if not found:
        raise ValueError(f"cannot read this line of a --help: {signature!r}")
    parts = found.groupdict("")
    # CLI11 lists related flags in the order of their addresses in memory.
    return Entry(names=parts["names"].split(","), value=parts["value"].strip(),
                 default=parts["default"] or parts["bracketed"], required=bool(parts["required"]),
                 variable=parts["variable"], needs=sorted(parts["needs"].split()),
                 excludes=sorted(parts["excludes"].split()), meaning=" ".join(meaning.split()))


def parse_group(text: str, column: int) -> list[Entry]:
    """Meanings start at `column`: beside a short signature, or on the line below a long one."""
    entries = []
    for item in re.split(r"\n(?=  \S)", text):
        first, _, below = item.partition("\n")
        entries.append(parse_entry(first, below) if below
                       else parse_entry(first[:column], first[column:]))
    return entries


def parse_help(text: str) -> Help:
    top = re.match(r"(.*?)\nUsage: ([^\n]*)\n(.*)", text, re.S)
    help_flag = re.search(r"^  -h,--help +", text, re.M)
    if not top or not help_flag:
        raise ValueError(f"this is not a --help that CLI11 printed: {text[:200]!r}")
    result = Help(description=top[1], usage=top[2], groups={}, footer=[])
    for block in filter(None, re.split(r"\n\n+", top[3].strip())):
        heading, _, lines = block.partition(":\n")
        if heading in ("Positionals", "Subcommands") or lines.startswith("  -"):
            result.groups[heading] = parse_group(lines, len(help_flag[0]))
        else:
            result.footer.append(block)
    return result


def help_of(program: Path, *command: str) -> Help:
    return parse_help(subprocess.check_output(
        [str(program), *command, "--help"], stdin=subprocess.DEVNULL, encoding="utf-8", timeout=60))
