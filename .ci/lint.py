"""Runs every linter on the project's own code. Use it through ./run lint.

clang-tidy is slow, so a source file that passed is skipped until something that it depends on
changes: its text, a header that it includes, its flags, the configuration or the tool.
"""

import argparse
import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scenecast" / "tidy"


def output_of(command: list[str], folder: Path = ROOT) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def our_files(*patterns: str) -> list[str]:
    listed = output_of(["git", "ls-files", "-z", "-co", "--exclude-standard", "--", *patterns])
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


def passes(command: list[str]) -> bool:
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if result.returncode != 0:
        print(f"{result.stdout}{result.stderr}{command[0]} failed", flush=True)
    return result.returncode == 0


@functools.cache
def content_hash(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def fingerprint(source: str, command: str, tool: str) -> str:
    """The same in any checkout of the same code, wherever it lies."""
    arguments = shlex.split(command)
    del arguments[arguments.index("-o"):arguments.index("-o") + 2]
    rule = output_of([*arguments, "-M"], ROOT / "build")
    headers = shlex.split(rule.replace("\\\n", " "))[1:]
    configurations = [folder / ".clang-tidy" for folder in (ROOT / source).parents]
    inputs = headers + [str(path) for path in configurations if path.exists()]
    text = "\n".join([tool, command.replace(str(ROOT), ""), *map(content_hash, inputs)])
    return hashlib.sha256(text.encode()).hexdigest()


def tidy(sources: list[str]) -> bool:
    entries = json.loads((ROOT / "build" / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    tool = output_of(["clang-tidy", "--version"]).strip().splitlines()[0]
    CACHE.mkdir(parents=True, exist_ok=True)

    def check(source: str) -> bool:
        if ROOT / source not in commands:
            print(f"{source} is not part of the build", flush=True)
            return False
        stamp = CACHE / fingerprint(source, commands[ROOT / source], tool)
        if stamp.exists():
            return True
        print(f"clang-tidy {source}", flush=True)
        if not passes(["clang-tidy", "--quiet", "-p", "build", source]):
            return False
        stamp.touch()
        return True

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(check, sources)))


def main() -> int:
    parser = argparse.ArgumentParser(description="Runs every linter.")
    parser.add_argument("--fix", action="store_true", help="format the C++ first")
    formatting = ["-i"] if parser.parse_args().fix else ["--dry-run", "--Werror"]
    scripts = our_files("*.py")
    sources = [name for name in scripts if not name.startswith("tests/")]
    results = [
        passes(["clang-format", *formatting, *our_files("*.cc", "*.h")]),
        passes(["shellcheck", "run", ".ci/run", *our_files("*.sh")]),
        passes([sys.executable, "-m", "flake8", "--max-line-length=100", *scripts]),
        passes([sys.executable, "-m", "mypy", "--strict", "--cache-dir=build/mypy", *sources]),
        tidy(our_files("*.cc")),
    ]
    print("lint passed" if all(results) else "lint failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
