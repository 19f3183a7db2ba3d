"""Follows each page of docs/tutorials as a reader would, with the programs in $SCENECAST_BIN.

A page's `sh` blocks run in order in one shell, in a temporary stand-in for a built checkout.
- A `text` block is the standard output of the `sh` block before it, with `...` for what is left
  out. An `sh` block with no `text` block prints nothing.
- A `cpp` block is part of a program that the build compiles and the page runs.
- A picture's title names the file that it shows. SCENECAST_UPDATE_GOLDENS=1 writes the pictures.
- A line such as `<!-- test: skip -->` may stand above an `sh` block. `skip` is for a step that
  takes minutes, `fails` for one whose last command fails, and `viewer` for one that opens a window.

Two things differ from the page. The port is a free one, and the visual test uses a server process
unless $SCENECAST_TEST_SERVER names a container.
"""

import contextlib
import os
import re
import select
import signal
import socket
import subprocess
import tempfile
import textwrap
import time
import unittest
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = ROOT / "docs/tutorials"
PATIENCE_SECONDS = 60
BLOCK = re.compile(r"^(?:<!-- test: (\w+) -->\n)?```(\w*)\n(.*?)^```$", re.M | re.S)
PICTURE = re.compile(r'!\[[^]]*\]\((\S+?)(?: "(.+?)")?\)')
# JPEG and video blur the colours at edges, and renderers differ a little.
TOLERANCE = ["--color", "15", "--shift", "2", "--share", "0.008"]


@dataclass
class Step:
    commands: str
    mark: str
    output: str = ""


def steps_of(text):
    steps = []
    for mark, language, body in BLOCK.findall(text):
        if language not in ("sh", "text", "cpp") or mark not in ("", "skip", "fails", "viewer"):
            raise ValueError(f"nothing would check this block:\n{body}")
        if language == "sh":
            steps.append(Step(body, mark))
        elif language == "text":
            steps[-1].output += body
    return [step for step in steps if step.mark != "skip"]


def matches(shown, printed):
    lines = [r"(?:.*\n)*" if line == "...\n" else re.escape(line).replace(r"\.\.\.", ".*")
             for line in shown.splitlines(keepends=True)]
    return re.fullmatch("".join(lines), printed) is not None


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def read_line(pipe):
    if not select.select([pipe], [], [], PATIENCE_SECONDS)[0]:
        raise TimeoutError(f"no answer in {PATIENCE_SECONDS} seconds")
    return pipe.readline().strip()


@contextlib.contextmanager
def reserved_address():
    """A socket that is bound but does not listen keeps out all but those who name its port."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{holder.getsockname()[1]}"


@contextlib.contextmanager
def virtual_display():
    command = "Xvfb -displayfd 1 -screen 0 800x600x24 -nolisten tcp -noreset".split()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as xvfb:
        try:
            yield ":" + read_line(xvfb.stdout)
        finally:
            xvfb.terminate()


class Terminal:
    """One bash, which keeps its folder, variables and background jobs from step to step."""

    def __init__(self, folder, environment):
        self._folder = folder
        self._steps = 0
        self._bash = subprocess.Popen(
            ["bash"], cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            text=True, bufsize=1, start_new_session=True)
        # The second trap ends the jobs even if this program is killed, which closes bash's input.
        self._bash.stdin.write("""trap 'failures+=" $LINENO"' ERR
                                  trap 'kill $(jobs -p) 2> /dev/null; wait' EXIT\n""")

    def close(self):
        self._bash.stdin.close()
        try:
            self._bash.wait(15)
        except subprocess.TimeoutExpired:
            os.killpg(self._bash.pid, signal.SIGKILL)
            self._bash.wait()
        self._bash.stdout.close()

    def start(self, commands):
        self._steps += 1
        self._file("sh").write_text(commands + "true\n")
        self._bash.stdin.write(
            f"failures=; . '{self._file('sh')}' < /dev/null > '{self._file('out')}' "
            f"2>> '{self._folder}/errors'; echo $failures\n")

    def wait(self):
        """Returns the numbers of the step's lines that failed."""
        return [int(number) for number in read_line(self._bash.stdout).split()]

    def output(self):
        return self._file("out").read_text()

    def errors(self):
        return (self._folder / "errors").read_text()

    def _file(self, suffix):
        return self._folder / f"step-{self._steps}.{suffix}"


class Tutorials(unittest.TestCase):
    def setUp(self):
        self.programs = Path(os.environ["SCENECAST_BIN"]).resolve()
        self.checkout = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.working_folder = self.checkout / "build/tutorial"
        (self.checkout / "build").mkdir()
        (self.checkout / "build/bin").symlink_to(self.programs)
        (self.checkout / "client-sdk").symlink_to(ROOT / "client-sdk")
        # The user's own server, token, fleet and display are none of a tutorial's business.
        self.environment = {
            name: value for name, value in os.environ.items()
            if name == "SCENECAST_CONTAINER_ENGINE"
            or not name.startswith(("SCENECAST_", "GTEST_", "DISPLAY", "WAYLAND_DISPLAY"))}

    def follow(self, name):
        text = (PAGES / name).read_text()
        self.check_code(text)
        server = os.environ.get("SCENECAST_TEST_SERVER", "")
        if server.partition(":")[0] != "container":
            server = "process"
            # Not with a container, since podman keeps its images there.
            self.environment["XDG_DATA_HOME"] = str(self.checkout / "data")
        address = self.enterContext(reserved_address())
        self.environment["SCENECAST_SERVER"] = address
        text = text.replace("127.0.0.1:7421", address)
        text = text.replace("SCENECAST_TEST_SERVER=container", f"SCENECAST_TEST_SERVER={server}")
        with contextlib.closing(Terminal(self.checkout, self.environment)) as terminal:
            for step in steps_of(text):
                self.take(step, terminal)
        self.check_pictures(text)

    def take(self, step, terminal):
        terminal.start(step.commands)
        if step.mark == "viewer":
            self.assertTrue(self.save_and_quit_viewer(), terminal.errors())
        failed_lines = terminal.wait()
        if " &\n" in step.commands:
            eventually(lambda: terminal.output().count("\n") >= step.output.count("\n"))
        report = f"\n{step.commands}printed:\n{terminal.output()}errors:\n{terminal.errors()}"
        last_line = step.commands.count("\n")
        self.assertEqual(failed_lines, [last_line] if step.mark == "fails" else [], report)
        self.assertTrue(matches(step.output, terminal.output()),
                        f"{report}the page shows:\n{step.output}")

    def save_and_quit_viewer(self):
        def xdotool(*words):
            subprocess.run(["xdotool", *words], env=self.environment, check=True,
                           timeout=PATIENCE_SECONDS)

        # F12 saves nothing until the first frame has come.
        def saved():
            xdotool("key", "F12")
            return (self.working_folder / "model-1.png").exists()

        xdotool("search", "--sync", "--onlyvisible", "--name", "Scenecast", "windowfocus", "--sync")
        result = eventually(saved)
        xdotool("key", "q")
        return result

    def check_code(self, text):
        built = re.findall(r"scenecast_program\((\S+)\s+SOURCES (\S+)",
                           (ROOT / "client-sdk/CMakeLists.txt").read_text())
        words = {word for step in steps_of(text) for word in step.commands.split()}
        sources = [(ROOT / "client-sdk" / source).read_text()
                   for program, source in built if program in words]
        for _, language, body in BLOCK.findall(text):
            if language == "cpp":
                forms = ["\n" + textwrap.indent(body, "  " * depth) for depth in range(4)]
                self.assertTrue(any(form in source for form in forms for source in sources),
                                f"no program that the page runs has this code:\n{body}")

    def check_pictures(self, text):
        for shown, made in PICTURE.findall(text):
            self.assertTrue(made, f"{shown} needs a title that names the file that it shows")
            if os.environ.get("SCENECAST_UPDATE_GOLDENS") == "1":
                subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", self.working_folder / made,
                                "-q:v", "3", "-pix_fmt", "yuvj444p", PAGES / shown], check=True)
            self.assert_alike(PAGES / shown, self.working_folder / made)

    def assert_alike(self, expected, actual):
        result = subprocess.run(
            [self.programs / "scenecast", "compare", expected, actual, *TOLERANCE],
            capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, f"{actual.name}: {result.stdout}{result.stderr}")

    def test_thin_client(self):
        self.environment["DISPLAY"] = self.enterContext(virtual_display())
        self.follow("thin-client.md")
        self.assert_alike(self.working_folder / "front.png", self.working_folder / "model-1.png")

    def test_shared_scene(self):
        self.follow("shared-scene.md")

    def test_visual_test(self):
        self.follow("visual-test.md")

    def test_every_tutorial_is_followed(self):
        for page in PAGES.glob("*.md"):
            if page.name != "README.md":
                self.assertTrue(hasattr(self, "test_" + page.stem.replace("-", "_")), page.name)
