"""Writes the manual's reference of fields, flags, limits and commands. Use ./run reference.

The fields come from the protos' comments, and the rest from the programs' --help, so that each fact
stands in one place. The pages are the same on every machine.
"""

import argparse
import difflib
import subprocess
import sys
from pathlib import Path

from tools.field_pages import field_pages
from tools.markdown import MARK
from tools.program_pages import program_pages

REFERENCE = Path(__file__).resolve().parent / "reference"


def pages_on_disk(wanted: dict[str, str]) -> dict[str, str]:
    """Those that are wanted, and those that an earlier run wrote. Hand-written ones are spared."""
    pages = {path.relative_to(REFERENCE).as_posix(): path.read_text("utf-8")
             for path in REFERENCE.rglob("*.md")}
    return {name: text for name, text in pages.items() if name in wanted or text.startswith(MARK)}


def differences(found: dict[str, str], wanted: dict[str, str]) -> str:
    return "".join(
        line for name in sorted(found | wanted)
        for line in difflib.unified_diff(
            found.get(name, "").splitlines(True), wanted.get(name, "").splitlines(True),
            f"docs/reference/{name}", f"docs/reference/{name} (generated)", n=1))


def write(found: dict[str, str], wanted: dict[str, str]) -> None:
    for name in sorted(found.keys() - wanted.keys()):
        (REFERENCE / name).unlink()
        print(f"removed docs/reference/{name}")
    for name, text in sorted(wanted.items() - found.items()):
        (REFERENCE / name).parent.mkdir(parents=True, exist_ok=True)
        (REFERENCE / name).write_text(text, "utf-8")
        print(f"wrote docs/reference/{name}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("descriptors", metavar="DESCRIPTORS", type=Path,
                        help="the output of protoc --include_imports --include_source_info")
    parser.add_argument("bin_dir", metavar="BIN_DIR", type=Path,
                        help="the folder with scenecast-server, scenecast and scenecast-viewer")
    parser.add_argument("--check", action="store_true",
                        help="write nothing, and fail if a page is stale")
    arguments = parser.parse_args()
    try:
        wanted = (field_pages(arguments.descriptors.read_bytes())
                  | program_pages(arguments.bin_dir.resolve()))
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        print(f"cannot generate the reference: {error}", file=sys.stderr)
        return 2
    found = pages_on_disk(wanted)
    if not arguments.check:
        write(found, wanted)
    elif found != wanted:
        print(f"{differences(found, wanted)}\nThe reference is stale. Run ./run reference.")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
