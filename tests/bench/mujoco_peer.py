"""Draws a scene of boxes with MuJoCo: mujoco_peer.py boxes.json

It prints "ready" and its version. Then each SIGUSR1 moves one box, as boxes.cc does, and prints
the milliseconds until the pixels were in memory. MuJoCo lights by vertex. Its shadows,
reflections and multisampling are off, as ours are for this scene.
"""

import importlib
import itertools
import json
import math
import os
import signal
import sys
import time
from typing import Any

WIDTH, HEIGHT = 1280, 720
ENVIRONMENT = {
    "MUJOCO_GL": "egl", "PYOPENGL_PLATFORM": "egl",
    # A conda environment would look for EGL's drivers only within itself.
    "__EGL_VENDOR_LIBRARY_DIRS": os.environ.get("__EGL_VENDOR_LIBRARY_DIRS",
                                                "/usr/share/glvnd/egl_vendor.d")}


def z_up(vector: list[float], factor: float = 1) -> str:
    return f"{vector[0] * factor} {-vector[2] * factor} {vector[1] * factor}"


def visual_of(size: tuple[int, int]) -> str:
    return f"""<visual>
        <global offwidth="{size[0]}" offheight="{size[1]}"/>
        <quality offsamples="0" shadowsize="0" numquads="1"/>
      </visual>"""


def model_of(nodes: dict[str, Any], size: tuple[int, int] = (WIDTH, HEIGHT), more: str = "") -> str:
    geoms = []
    for name, node in nodes.items():
        if "mesh" in node:
            half = z_up(node["mesh"]["box"]["size"], 0.5).replace("-", "")
            color = ".54 .54 .53 1" if name == "floor" else ".8 .2 .1 1"
            geoms.append(f'<geom name="{name}" type="box" size="{half}" rgba="{color}" '
                         f'pos="{z_up(node["position"])}" contype="0" conaffinity="0"/>')
    camera = nodes["camera"]
    return f"""<mujoco>
      {visual_of(size)}
      <worldbody>
        <light directional="true" castshadow="false" dir="{z_up(nodes["sun"]["position"], -1)}"/>
        <camera name="camera" pos="{z_up(camera["position"])}"
                zaxis="{z_up(camera["position"])}" fovy="{camera["camera"]["fovDegrees"]}"/>
        {"".join(geoms)}{more}
      </worldbody>
    </mujoco>"""


def main() -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    os.environ.update(ENVIRONMENT)
    mujoco = importlib.import_module("mujoco")
    with open(sys.argv[1], encoding="utf-8") as scene:
        model = mujoco.MjModel.from_xml_string(model_of(json.load(scene)["nodes"]))
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    renderer = mujoco.Renderer(model, HEIGHT, WIDTH)
    print("ready", mujoco.__version__, flush=True)
    for step in itertools.count():
        signal.sigwait([signal.SIGUSR1])
        start = time.perf_counter()
        data.geom("box55").xpos = (2 * math.sin(step * 0.2), -2 * math.cos(step * 0.2), 1.5)
        renderer.update_scene(data, "camera")
        renderer.render()
        print((time.perf_counter() - start) * 1000, flush=True)


if __name__ == "__main__":
    main()
