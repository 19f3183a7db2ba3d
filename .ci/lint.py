"""Runs every linter on the project's own code. Use it through ./run lint."""

import argparse
import subprocess
import sys

from tidy import ROOT, tidy


def our_files(*patterns: str) -> list[str]:
    listed = subprocess.check_output(
        ["git", "ls-files", "-zco", "--exclude-standard", "--", *patterns], cwd=ROOT, text=True)
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


def passes(command: list[str]) -> bool:
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if result.returncode != 0:
        print(f"{result.stdout}{result.stderr}{command[0]} failed", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description="Runs every linter.")
    parser.add_argument("--fix", action="store_true", help="format the C++ and the web code first")
    fix = parser.parse_args().fix
    formatting = ["-i"] if fix else ["--dry-run", "--Werror"]
    scripts = our_files("*.py")
    # A module that has a stub is known by that.
    sources = [name for name in scripts
               if not name.startswith("tests/") and not (ROOT / f"{name}i").exists()]
    results = [
        passes(["clang-format", *formatting, *our_files("*.cc", "*.h")]),
        passes(["shellcheck", "run", ".ci/run", *our_files("*.sh")]),
        passes([sys.executable, "-m", "flake8", "--max-line-length=100", *scripts]),
        passes([sys.executable, "-m", "mypy", "--strict", "--cache-dir=build/mypy", *sources]),
        passes(["npm", "run", "--silent", "format", "--", "--write" if fix else "--check"]),
        passes(["npm", "run", "--silent", "lint"]),
        tidy(our_files("*.cc")),
    ]
    print("lint passed" if all(results) else "lint failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
