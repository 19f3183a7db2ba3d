"""Runs clang-tidy, which spends nearly all its time on headers.

So a source file that passed is skipped until something that it depends on changes: its text, a
header that it includes, its flags, the configuration or the tool. The others are joined into a few
files, which then read each header once, with the options of all of them.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scenecast" / "tidy"
MOST_JOINED = 40
# Each top folder is a part, but for these.
SEPARATE_PARTS = ("client-sdk/examples", "client-sdk/generator", "server/convert/solids",
                  "tests/bench", "tests/integration")

Flags = tuple[str, ...]


def flags_of(command: str) -> Flags:
    """The compiler and its options, a word each, with no input, output or precompiled header."""
    only_for_gcc = r" -Winvalid-pch| -Wno-subobject-linkage| -Wno-maybe-uninitialized"
    command = re.sub(only_for_gcc + r"| -include \S+", "", command)
    arguments = shlex.split(command.replace("-isystem ", "-isystem"))
    return tuple(arguments[:arguments.index("-o")])


def sources_of(file: Path) -> list[Path]:
    """Those that a file of a unity build includes, or else the file itself."""
    if file.parent.name != "Unity":
        return [file.resolve()]
    return [Path(name).resolve() for name in re.findall(r'#include "(.+)"', file.read_text())]


@functools.cache
def content_hash(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def stamp_of(source: Path, flags: Flags, tool: str) -> Path:
    """The same in any checkout of the same code, wherever it lies."""
    rule = subprocess.check_output([*flags, "-M", source], cwd=BUILD, text=True)
    inputs = [*shlex.split(rule.replace("\\\n", " "))[1:], str(ROOT / ".clang-tidy")]
    text = "\n".join([tool, " ".join(flags).replace(str(ROOT), ""), *map(content_hash, inputs)])
    return CACHE / hashlib.sha256(text.encode()).hexdigest()


@functools.cache
def own_names(source: Path) -> set[str]:
    """Roughly those that it declares at the top level, and that another file could declare too."""
    declared = r"^(?!using [\w:]+;|namespace|//)\w[^(={:\n]*(?:::[^(={:\n]*)*?[ *&](\w+)(?:\[\])?"
    return set(re.findall(declared + r"(?: ?[(={]| : | final)", source.read_text(), re.M))


def part_of(source: Path) -> str:
    """The files of one part read much the same headers, and the names in those do not clash."""
    path = source.relative_to(ROOT)
    return next((part for part in SEPARATE_PARTS if path.is_relative_to(part)), path.parts[0])


def groups_of(sources: list[Path]) -> list[list[Path]]:
    groups: list[list[Path]] = []
    for source in sources:
        for group in groups:
            if (len(group) < MOST_JOINED and part_of(group[0]) == part_of(source)
                    and not any(own_names(source) & own_names(other) for other in group)):
                group.append(source)
                break
        else:
            groups.append([source])
    return sorted(groups, key=len, reverse=True)


def objections(group: list[Path], flags: dict[Path, Flags]) -> str:
    """Empty if they pass."""
    texts = [source.read_text() for source in group]
    places = [f"{source}:{number + 1}"
              for source, text in zip(group, texts) for number in range(text.count("\n"))]
    options = dict.fromkeys(option for source in group for option in flags[source][1:])
    # The examples include the headers that lie beside them.
    beside = [f"-iquote{source.parent}" for source in group]
    with tempfile.NamedTemporaryFile("w", dir=BUILD, suffix=".cc") as joined:
        joined.write("".join(texts))
        joined.flush()
        result = subprocess.run(["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy",
                                 joined.name, "--", *options, *beside],
                                cwd=BUILD, capture_output=True, text=True)
    if result.returncode == 0:
        return ""
    if len(group) > 1 and ("[clang-diagnostic-" in result.stdout or not result.stdout):
        # They may not go together after all.
        return objections(group[::2], flags) + objections(group[1::2], flags)
    return re.sub(re.escape(joined.name) + r":(\d+)", lambda line: places[int(line[1]) - 1],
                  result.stdout or result.stderr)


def tidy(names: list[str]) -> bool:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    flags = {source: flags_of(entry["command"])
             for entry in entries for source in sources_of(Path(entry["file"]))}
    sources = [ROOT / name for name in names]
    if strays := [str(source) for source in sources if source not in flags]:
        print("These are not part of the build:", *strays, flush=True)
        return False
    tool = subprocess.check_output(["clang-tidy", "--version"], text=True).strip().splitlines()[0]
    CACHE.mkdir(parents=True, exist_ok=True)

    def check(group: list[Path]) -> bool:
        found = objections(group, flags)
        print("clang-tidy", *(source.relative_to(ROOT) for source in group), flush=True)
        print(found, end="", flush=True)
        for source in [] if found else group:
            stamps[source].touch()
        return not found

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        stamps = dict(pool.map(lambda path: (path, stamp_of(path, flags[path], tool)), sources))
        unchecked = [source for source in sources if not stamps[source].exists()]
        return all(list(pool.map(check, groups_of(unchecked))))
