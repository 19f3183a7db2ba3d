"""Shows boxes.json through ParaView's remote rendering, for peers.cc.

Run it in a new network namespace. It starts Xvfb and pvserver, and becomes pvpython. After the
line "ready VERSION", each SIGUSR1 moves one box, and a line gives the milliseconds until the client
had the picture and the bytes that crossed loopback.
"""

import ctypes
import fcntl
import json
import math
import os
import signal
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

SCENE = Path(__file__).resolve().parents[2] / "client-sdk/examples/scenes/boxes.json"
SIZE = [1280, 720]
GET_INTERFACE_FLAGS = 0x8913
SET_INTERFACE_FLAGS = 0x8914
UP = 1
SET_PARENT_DEATH_SIGNAL = 1


def start(ending, *arguments):
    """It gets that signal when this process ends."""
    def tether():
        ctypes.CDLL(None).prctl(SET_PARENT_DEATH_SIGNAL, ending)
    return subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, preexec_fn=tether)


def launch():
    with socket.socket() as any_socket:
        def flags(request, name, value=0):
            layout = struct.Struct("16sH22x")
            answer = fcntl.ioctl(any_socket, request, layout.pack(name.encode(), value))
            return layout.unpack(answer)[1]

        if any(flags(GET_INTERFACE_FLAGS, name) & UP for _, name in socket.if_nameindex()):
            sys.exit("pvserver would be open to the network; run this under unshare --net")
        flags(SET_INTERFACE_FLAGS, "lo", UP)
    screen = start(signal.SIGTERM, "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-nolisten",
                   "unix", "-noreset", "-screen", "0", "{}x{}x24".format(*SIZE))
    os.environ["DISPLAY"] = ":" + screen.stdout.readline().strip()
    server = start(signal.SIGKILL, "pvserver", "--force-offscreen-rendering")
    if not any("Accepting connection" in line for line in server.stdout):
        sys.exit("pvserver did not start")
    os.set_inheritable(server.stdout.fileno(), True)
    # No thread may take it but the one that waits for it.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    os.execvp("pvpython", ["pvpython", __file__, "client"])


def rgb(text):
    return [level / 255 for level in bytes.fromhex(text[1:])]


def loopback_bytes():
    lines = Path("/proc/net/dev").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.split()[0] == "lo:")


def show_boxes():
    from paraview import simple

    simple.Connect("127.0.0.1")
    scene = json.loads(SCENE.read_text())
    camera = scene["nodes"]["camera"]
    view = simple.CreateRenderView(
        ViewSize=SIZE, RemoteRenderThreshold=0, OrientationAxesVisibility=0, UseFXAA=0,
        UseColorPaletteForBackground=0, Background=rgb(scene["environment"]["background"]))
    shown = {}
    for name, node in scene["nodes"].items():
        if "mesh" in node:
            x, y, z = node["mesh"]["box"]["size"]
            color = rgb(scene["materials"][node["mesh"]["material"]]["baseColor"])
            shown[name] = simple.Show(simple.Box(XLength=x, YLength=y, ZLength=z), view,
                                      Position=node["position"], DiffuseColor=color)
    # The first picture resets the camera.
    simple.Render(view)
    view.CameraPosition = camera["position"]
    view.CameraFocalPoint = camera["lookAt"]
    view.CameraViewUp = [0, 1, 0]
    view.CameraViewAngle = camera["camera"]["fovDegrees"]
    simple.Render(view)
    print("ready", simple.GetParaViewSourceVersion().split()[-1], flush=True)

    step = 0
    while signal.sigwait([signal.SIGUSR1]):
        before = loopback_bytes()
        began = time.perf_counter()
        shown["box55"].Position = [2 * math.sin(step * 0.2), 1.5, 2 * math.cos(step * 0.2)]
        view.StillRender()
        print((time.perf_counter() - began) * 1000, loopback_bytes() - before, flush=True)
        step += 1


if __name__ == "__main__":
    show_boxes() if sys.argv[1:] == ["client"] else launch()
