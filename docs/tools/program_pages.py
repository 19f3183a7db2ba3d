"""The pages of flags, limits and commands."""

import re
from pathlib import Path
from typing import Iterator

from tools.help_text import Entry, Help, help_of
from tools.markdown import anchor, code_block, escape, page, paragraph, table

FLAGS = """\
Generated from `scenecast-server --help`. Each [limit](limits.md) is a flag too, and
[Server](../operations/server.md) explains how to choose among them."""

LIMITS = """\
Generated from `scenecast-server --help`. Each limit is also a flag, with `-` in place of `_`:

```sh
scenecast-server --max-views 128
```

[Server](../operations/server.md#limits) says what happens at a limit, and what "the memory" is."""

COMMANDS = """\
Generated from the `--help` of `scenecast` and `scenecast-viewer`. [Command line](command-line.md)
has examples, and the viewer's keys."""


def prose(text: str) -> str:
    """Help is plain text, so flags and variables in it are marked as code here."""
    return escape(re.sub(r"(?<![\w`-])(--[a-z][a-z-]*|\$[A-Z_]+(=\w+|(/\w+)*))", r"`\1`", text))


def meaning(entry: Entry) -> str:
    sentences = [entry.meaning, "Required" * entry.required,
                 entry.variable and f"${entry.variable} also sets it",
                 "Needs " + " and ".join(entry.needs) if entry.needs else "",
                 "Cannot go with " + " or ".join(entry.excludes) if entry.excludes else ""]
    return prose(". ".join(sentence.removesuffix(".") for sentence in sentences if sentence))


def argument_table(entries: list[Entry]) -> str:
    rows = []
    for entry in entries:
        if entry.names[-1] != "--help":
            choices = re.fullmatch(r"TEXT:\{(.*)\}", entry.value)
            value = choices[1].replace(",", "|") if choices else entry.value
            signature = f"{', '.join(entry.names)} {value}".strip()
            rows.append([f"`{signature}`", entry.default and f"`{entry.default}`", meaning(entry)])
    return table(["Argument", "Default", "Meaning"], rows)


def program_blocks(help_: Help) -> Iterator[str]:
    yield paragraph(prose(help_.description.removesuffix(".") + "."))
    yield code_block(help_.usage)
    yield argument_table([entry for heading, entries in help_.groups.items()
                          if heading not in ("Limits", "Subcommands") for entry in entries])
    for text in help_.footer:
        heading, _, example = text.partition(":\n  ")
        yield f"{heading}:\n\n{code_block('  ' + example)}" if example else paragraph(prose(text))


def limit_row(entry: Entry) -> list[str]:
    name, default = entry.names[-1].removeprefix("--").replace("-", "_"), entry.default
    if not default.isdigit():
        return [f"`{name}`", prose(default[:1].upper() + default[1:]), meaning(entry)]
    amount = int(default)
    sizes = [f"{amount >> shift} {unit}" for shift, unit in ((30, "GiB"), (20, "MiB"), (10, "KiB"))
             if name.endswith("_bytes") and amount % (1 << shift) == 0]
    return [f"`{name}`", sizes[0] if sizes else f"{amount:,}", meaning(entry)]


def command_blocks(bin_dir: Path) -> Iterator[str]:
    scenecast = help_of(bin_dir / "scenecast")
    commands = {entry.names[0]: entry for entry in scenecast.groups["Subcommands"]}
    yield from [COMMANDS, "## scenecast", *program_blocks(scenecast)]
    yield table(["Command", "What it does"],
                ([f"[`{name}`](#{anchor(f'scenecast {name}')})", meaning(entry)]
                 for name, entry in commands.items()))
    for name in commands:
        yield f"### scenecast {name}"
        yield from program_blocks(help_of(bin_dir / "scenecast", name))
    yield from ["## scenecast-viewer", *program_blocks(help_of(bin_dir / "scenecast-viewer"))]


def program_pages(bin_dir: Path) -> dict[str, str]:
    """The pages' texts, by their paths in docs/reference."""
    server = help_of(bin_dir / "scenecast-server")
    limits = table(["Limit", "Default", "Meaning"], map(limit_row, server.groups["Limits"]))
    return {
        "flags.md": page("Server flags", "server/main.cc", [FLAGS, *program_blocks(server)]),
        "limits.md": page("Limits", "server/limits/limits.cc", [LIMITS, limits]),
        "commands.md": page("Commands", "client-sdk/cli/main.cc or viewer/main.cc",
                            command_blocks(bin_dir)),
    }
