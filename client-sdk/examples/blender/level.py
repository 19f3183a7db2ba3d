"""Builds a small level in Blender and exports it, with Scenecast's components in its extras.

    blender --background --python level.py -- ../scenes/level.glb

Each line that sets a property is what Object Properties > Custom Properties would set.
"""

import json
import math
import sys
from typing import Any

import bpy  # type: ignore[import]

Triple = tuple[float, float, float]


def material(name: str, color: Triple, roughness: float = 0.8, metallic: float = 0) -> Any:
    made = bpy.data.materials.new(name)
    made.use_nodes = True
    made.use_backface_culling = True
    inputs = made.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*color, 1)
    inputs["Roughness"].default_value = roughness
    inputs["Metallic"].default_value = metallic
    return made


def finish(name: str, paint: Any = None, **components: Any) -> Any:
    """Names the object that was just added, and gives it a material and components."""
    added = bpy.context.object
    added.name = name
    if paint:
        added.data.materials.append(paint)
    for component, value in components.items():
        added[f"scenecast.{component}"] = json.dumps(value)
    return added


def block(name: str, location: Triple, size: Triple, paint: Any, turn: float = 0,
          **components: Any) -> None:
    bpy.ops.mesh.primitive_cube_add(size=1, location=location, rotation=(0, 0, turn))
    bpy.context.object.scale = size
    finish(name, paint, collider={"box": {}}, **components)
    if "body" in components:
        bpy.context.object.modifiers.new("edges", "BEVEL").width = 0.04


bpy.ops.wm.read_factory_settings(use_empty=True)
stone = material("stone", (0.36, 0.34, 0.31))
wood = material("wood", (0.36, 0.19, 0.08), 0.6)
slate = material("slate", (0.2, 0.2, 0.21), 0.35)
pane = material("pane", (0, 0, 0))
pane.node_tree.nodes["Principled BSDF"].inputs["Emission"].default_value = (0.35, 0.55, 1, 1)
iron = material("iron", (0.1, 0.1, 0.11), 0.5, 1)
chrome = material("chrome", (0.9, 0.9, 0.9), 0.05, 1)

block("floor", (0, 0, -0.1), (12, 12, 0.2), slate, castShadows=False)
block("back wall", (0, 3, 3), (12, 0.3, 6), stone)
block("side wall", (-4, 0, 3), (0.3, 12, 6), stone)
for number, x in enumerate([-3.6, -0.4, 2.8]):
    block(f"pillar {number}", (x, 2.7, 3), (0.5, 0.5, 6), stone)
for number, (x, y, z) in enumerate([(-2.2, 1.4, 0.4), (-1.2, 1.6, 0.4), (-1.7, 1.5, 1.2)]):
    block(f"crate {number}", (x, y, z), (0.8, 0.8, 0.8), wood, 0.3 * number, body={"mass": 8})

bpy.ops.mesh.primitive_cone_add(vertices=12, radius1=0.2, radius2=0.45, depth=0.6,
                                location=(0.4, 0.2, 0.3))
finish("brazier", iron, collider={"convex": {}})
bpy.ops.object.empty_add(location=(0.4, 0.2, 0.6))
finish("flames", emitter={
    "rate": 90, "prewarm": 2, "lifespan": [0.5, 0.9], "speed": [0.6, 1.1], "spread": 12,
    "emitZone": {"disc": {"radius": 0.22}}, "size": [0.25, 0.4], "scale": {"start": 1, "end": 0.2},
    "color": ["#ffd070", "#ff6010", "#801000"], "alpha": {"start": 0.7, "end": 0},
    "blend": "add", "lit": False})
bpy.ops.object.light_add(type="POINT", location=(0.4, 0.2, 1.3))
firelight = finish("firelight", light={"intensity": 16, "shadow": {"lightRadius": 0.15}})
firelight.data.color = (1, 0.5, 0.18)

bpy.ops.mesh.primitive_uv_sphere_add(segments=24, ring_count=12, radius=0.6,
                                     location=(2.1, 0.5, 0.6))
bpy.ops.object.shade_smooth()
finish("ball", chrome, collider={"sphere": {"radius": 0.6}}, body={},
       probe={"size": [12, 8, 12]})

# glTF keeps only an area lamp's place, so the extras say the rest. This one stands for a window.
bpy.ops.object.light_add(type="AREA", location=(1.2, 2.8, 2.1), rotation=(-math.pi / 2, 0, 0))
finish("window",
       light={"type": "rectangle", "size": [1.6, 1.3], "intensity": 9, "color": "#80a8ff"})
for number, (x, z) in enumerate([(0.8, 1.77), (1.6, 1.77), (0.8, 2.43), (1.6, 2.43)]):
    bpy.ops.mesh.primitive_plane_add(size=1, location=(x, 2.84, z), rotation=(math.pi / 2, 0, 0))
    finish(f"pane {number}", pane).scale = (0.74, 0.6, 1)

bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_extras=True, export_lights=True,
                          export_apply=True, export_texcoords=False)
