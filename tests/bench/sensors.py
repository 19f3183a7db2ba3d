"""Times sensor cameras and rays from Python, beside MuJoCo: sensors.py ADDRESS ROUNDS PANDA.urdf

It prints its figures as JSON. The server must have the scene "building". Both renderers take turns
in each round, so that a busy machine slows them alike. Neither draws shadows or multisamples.
"""

import importlib
import json
import os
import statistics
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

import scenecast

import mujoco_peer

BOXES = Path(__file__).resolve().parents[2] / "client-sdk/examples/scenes/boxes.json"
CAMERAS, SMALL, LARGE = 64, (128, 128), (640, 480)
ARM_EYE, ARM_TARGET = np.array([1.1, -0.9, 0.9]), np.array([0.1, 0, 0.45])


def median_seconds(rounds, **jobs):
    """Each job is called with the round's number. The first two rounds are not timed."""
    times = {name: [] for name in jobs}
    for number in range(rounds + 2):
        for name, job in jobs.items():
            start = time.perf_counter()
            job(number)
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(own[2:]) for name, own in times.items()}


def optional(module):
    try:
        return importlib.import_module(module)
    except ImportError:
        return None


def words(numbers):
    return " ".join(map(str, numbers))


def many_cameras(client, mujoco, rounds):
    scene = client.scene("boxes")
    scene.apply(BOXES)
    eyes = [[12 * np.sin(turn), 5, 12 * np.cos(turn)]
            for turn in np.linspace(0, 2 * np.pi, CAMERAS, endpoint=False)]
    nodes = json.loads(BOXES.read_text("utf-8"))["nodes"]
    names = [f"camera{i}" for i in range(CAMERAS)]
    scene.apply({"nodes": {name: {**nodes["camera"], "position": eye}
                           for name, eye in zip(names, eyes)}})
    seen = {}

    def move(number):
        return scenecast.Edit().update_node("box55", position=[number % 3, 1.5, 0])

    def together(number):
        frames = scene.render_many(names, SMALL, depth=True, edit=move(number))
        seen["ours"] = [(frame.color, frame.depth) for frame in frames][-1][1]

    def one_at_a_time(number):
        scene.commit(move(number))
        return [(frame.color, frame.depth)
                for frame in (scene.render(SMALL, name, depth=True) for name in names)]

    def theirs(number):
        data.geom("box55").xpos = (number % 3, 0, 1.5)
        for name in names:
            renderer.update_scene(data, name)
            renderer.render()
            renderer.enable_depth_rendering()
            seen["theirs"] = renderer.render()
            renderer.disable_depth_rendering()

    jobs = {"together": together, "one_at_a_time": one_at_a_time}
    if mujoco:
        cameras = "".join(
            f'<camera name="{name}" pos="{mujoco_peer.z_up(eye)}" fovy="50" mode="targetbody" '
            'target="world"/>' for name, eye in zip(names, eyes))
        model = mujoco.MjModel.from_xml_string(mujoco_peer.model_of(nodes, SMALL, cameras))
        data, renderer = mujoco.MjData(model), mujoco.Renderer(model, SMALL[1], SMALL[0])
        mujoco.mj_forward(model, data)
        jobs["mujoco"] = theirs
    seconds = median_seconds(rounds, **jobs)
    figures = {f"{name}_pictures_a_second": round(CAMERAS / one) for name, one in seconds.items()}
    if mujoco:
        renderer.close()
        check_same_view(seen["ours"], seen["theirs"])
        figures["rate_over_mujoco"] = round(seconds["mujoco"] / seconds["together"], 2)
    return figures


def check_same_view(ours, theirs):
    agree = np.isclose(ours, theirs, rtol=0.02)[ours > 0].mean()
    if not agree > 0.98:
        sys.exit(f"only {agree:.0%} of the depths agree with MuJoCo's, so the views differ")


def arm_for_mujoco(urdf, trimesh):
    """MuJoCo reads no COLLADA, so each link's triangles are given to it as they are."""
    robot = ElementTree.parse(urdf).getroot()
    meshes = []

    def placement(element):
        origin = element.find("origin")
        given = {} if origin is None else origin.attrib
        return f'pos="{given.get("xyz", "0 0 0")}" euler="{given.get("rpy", "0 0 0")}"'

    def body(link):
        text = '<inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>'
        for visual in robot.findall(f"link[@name='{link}']/visual"):
            inside = visual.find("geometry/mesh").get("filename").partition("panda_description/")[2]
            for mesh in trimesh.load(urdf.parents[1] / inside).dump():
                mesh.merge_vertices(merge_norm=False)
                meshes.append(f'<mesh name="{len(meshes)}" vertex="{words(mesh.vertices.flat)}" '
                              f'face="{words(mesh.faces.flat)}" inertia="shell"/>')
                text += f'<geom type="mesh" mesh="{len(meshes) - 1}" {placement(visual)}/>'
        for joint in robot.findall(f"joint/parent[@link='{link}']/.."):
            hinge = "" if joint.get("type") != "revolute" else (
                f'<joint name="{joint.get("name")}" axis="{joint.find("axis").get("xyz")}"/>')
            child = body(joint.find("child").get("link"))
            text += f"<body {placement(joint)}>{hinge}{child}</body>"
        return text

    arm = body("panda_link0")
    return f"""<mujoco>
      <compiler angle="radian" eulerseq="XYZ"/>
      <default><geom contype="0" conaffinity="0"/></default>
      {mujoco_peer.visual_of(LARGE)}
      <asset>{"".join(meshes)}</asset>
      <worldbody>
        <light directional="true" castshadow="false" dir="-1 0.5 -2"/>
        <geom type="box" size="1 1 0.01" pos="0 0 -0.01"/>
        <body name="target" pos="{words(ARM_TARGET)}"/>
        <camera name="camera" pos="{words(ARM_EYE)}" fovy="50" mode="targetbody" target="target"/>
        <body>{arm}</body>
      </worldbody>
    </mujoco>"""


def arm(client, mujoco, urdf, rounds):
    if not urdf.exists():
        return {"skipped": "there is no Panda; name its URDF file with --panda"}
    scene = client.scene("arm")
    scene.apply({"up": "z", "environment": {"ambient": {"intensity": 0.3}}, "nodes": {
        "arm": {"model": {"asset": urdf}},
        "table": {"position": [0, 0, -0.01], "mesh": {"box": {"size": [2, 2, 0.02]}}},
        "sun": {"position": [1, -0.5, 2], "look_at": [0, 0, 0], "light": {"type": "directional"}},
        "camera": {"position": ARM_EYE, "look_at": ARM_TARGET, "camera": {"fov_degrees": 50}}}})
    seen = {}

    def angles(number):
        rest = [0, -0.4, 0, -2.0, 0, 1.7, 0.8]
        return {f"panda_joint{i + 1}": angle + 0.3 * np.sin(0.2 * number + i)
                for i, angle in enumerate(rest)}

    def ours(number):
        edit = scenecast.Edit().update_node("arm", joint_positions=angles(number))
        frame = scene.render(LARGE, depth=True, part_ids=True, edit=edit)
        _, seen["ours"], _ = frame.color, frame.depth, frame.ids

    def theirs(number):
        for name, angle in angles(number).items():
            data.joint(name).qpos = angle
        mujoco.mj_forward(model, data)
        renderer.update_scene(data, "camera")
        renderer.render()
        renderer.enable_depth_rendering()
        seen["theirs"] = renderer.render()
        renderer.enable_segmentation_rendering()
        renderer.render()
        renderer.disable_segmentation_rendering()

    jobs = {"ours": ours}
    if mujoco and optional("collada") and (trimesh := optional("trimesh")):
        model = mujoco.MjModel.from_xml_string(arm_for_mujoco(urdf, trimesh))
        data, renderer = mujoco.MjData(model), mujoco.Renderer(model, LARGE[1], LARGE[0])
        jobs["mujoco"] = theirs
    seconds = median_seconds(3 * rounds, **jobs)
    figures = {f"{name}_ms": round(1000 * one, 1) for name, one in seconds.items()}
    if "mujoco" in jobs:
        renderer.close()
        check_same_view(seen["ours"], seen["theirs"])
        figures["time_over_mujoco"] = round(seconds["ours"] / seconds["mujoco"], 2)
    return figures


def rays(client, rounds):
    """From places all through the building, in all directions, after one of its parts has moved."""
    scene = client.scene("building")
    low, high = scene.bounds()
    random = np.random.default_rng(1)
    origins, directions = random.uniform(low, high, (100_000, 3)), random.normal(size=(100_000, 3))
    hits = {}

    def trace(number):
        scene.commit(scenecast.Edit().set_part(("model0", "slab-0"), position=[0, number / 100, 0]))
        hits["share"] = np.isfinite(scene.trace_rays(origins, directions).distances).mean()

    start = time.perf_counter()
    trace(0)
    first = time.perf_counter() - start
    return {"ms": round(1000 * median_seconds(rounds, ours=trace)["ours"], 1),
            "first_ms": round(1000 * first, 1), "share_that_hit": round(hits["share"], 2)}


def main():
    os.environ.update(mujoco_peer.ENVIRONMENT)
    mujoco, rounds = optional("mujoco"), int(sys.argv[2])
    client = scenecast.connect(sys.argv[1], timeout=300)
    print(json.dumps({
        "mujoco_version": mujoco.__version__ if mujoco else
        {"skipped": "there is no MuJoCo; name its Python in SCENECAST_MUJOCO_PYTHON"},
        "many_cameras": many_cameras(client, mujoco, rounds),
        "arm": arm(client, mujoco, Path(sys.argv[3]), rounds),
        "rays": rays(client, rounds)}))


if __name__ == "__main__":
    main()
