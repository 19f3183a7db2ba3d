"""blender -b --factory-startup -P cycles_peer.py -- JOB: renders the reference of `fidelity`.

JOB is the JSON that fidelity.cc writes. Materials are as Blender's own importer makes them.
"""

import json
import math
import sys
from typing import Any

import numpy

# Blender 3.4's importer uses a name that NumPy 1.24 dropped.
vars(numpy).setdefault("bool", bool)
bpy: Any = __import__("bpy")
mathutils: Any = __import__("mathutils")


def load_model(path: str) -> None:
    """At rest, and without its lights."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path)
    for thing in list(bpy.data.objects):
        thing.animation_data_clear()
        if thing.type == "ARMATURE":
            thing.data.pose_position = "REST"
        if thing.type == "LIGHT":
            bpy.data.objects.remove(thing)


def surround(scene: Any, panorama: str) -> None:
    scene.world = bpy.data.worlds.new("world")
    scene.world.use_nodes = True
    tree = scene.world.node_tree
    image = tree.nodes.new("ShaderNodeTexEnvironment")
    image.image = bpy.data.images.load(panorama)
    # Blender has +X in the middle of a panorama, where glTF's -Z belongs.
    image.texture_mapping.rotation[2] = -math.pi / 2
    tree.links.new(image.outputs["Color"], tree.nodes["Background"].inputs["Color"])


def place_camera(scene: Any, job: dict[str, Any]) -> None:
    lens = bpy.data.cameras.new("camera")
    lens.sensor_fit = "VERTICAL"
    lens.angle_y = math.radians(job["fovDegrees"])
    lens.clip_start, lens.clip_end = job["near"], job["far"]
    scene.camera = bpy.data.objects.new("camera", lens)
    scene.collection.objects.link(scene.camera)
    columns = [job["worldFromCamera"][first:first + 4] for first in range(0, 16, 4)]
    z_up_from_y_up = mathutils.Matrix.Rotation(math.pi / 2, 4, "X")
    scene.camera.matrix_world = z_up_from_y_up @ mathutils.Matrix(columns).transposed()


def render(job: dict[str, Any]) -> None:
    load_model(job["model"])
    scene = bpy.context.scene
    surround(scene, job["panorama"])
    place_camera(scene, job)
    scene.render.engine = "CYCLES"
    scene.cycles.samples = job["samples"]
    scene.cycles.use_denoising = False
    scene.cycles.pixel_filter_type = "BOX"
    scene.view_settings.view_transform = "Standard"
    scene.render.dither_intensity = 0
    scene.render.resolution_x = scene.render.resolution_y = job["side"]
    scene.render.resolution_percentage = 100
    scene.render.filepath = job["output"]
    bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    render(json.loads(sys.argv[-1]))
