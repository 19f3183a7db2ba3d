"""Writes labelled pictures in COCO's format: dataset.py [OUTPUT_FOLDER]"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

import scenecast

SHAPES: dict[str, Any] = {"crate": {"box": {}}, "ball": {"sphere": {}}, "can": {"cylinder": {}}}
output = Path(sys.argv[1] if len(sys.argv) > 1 else "dataset")
output.mkdir(exist_ok=True)
random = np.random.default_rng(0)

scene = scenecast.connect().scene("dataset")
scene.apply({"up": "z", "environment": {"ambient": {"intensity": 0.4}}, "nodes": {
    "floor": {"mesh": {"plane": {"size": [60, 60]}}, "tint": "gray"},
    "sun": {"position": [2, -1, 4], "look_at": [0, 0, 0],
            "light": {"type": "directional", "intensity": 2.5, "cast_shadows": True}},
}}, replace=True)
lens = {"intrinsics": {"fx": 520, "fy": 520, "cx": 321.5, "cy": 236.8, "width": 640, "height": 480,
                       "distortion": [-0.25, 0.08, 0.001, -0.001]}}

coco: dict[str, Any] = {"images": [], "annotations": [], "categories": [
    {"id": number, "name": name} for number, name in enumerate(SHAPES, 1)]}
for _ in range(3):
    edit = scenecast.Edit()
    for i, cell in enumerate(random.choice(25, 9, replace=False)):
        kind = random.choice(list(SHAPES))
        edit.set_node(f"thing{i}", mesh=SHAPES[kind], category=kind, tint=random.uniform(0.2, 1, 3),
                      position=[1.3 * (cell % 5 - 2), 1.3 * (cell // 5 - 2), 0.5])
    cameras = [{"position": [7 * np.cos(turn), 7 * np.sin(turn), 4], "look_at": [0, 0, 0],
                "lens": lens}
               for turn in random.uniform(0, 2 * np.pi, 4)]
    for frame in scene.render_many(cameras, size=(640, 480), ids=True, edit=edit):
        image = len(coco["images"]) + 1
        frame.save(output / f"{image}.png")
        coco["images"].append({"id": image, "file_name": f"{image}.png", "width": 640,
                               "height": 480})
        for thing in (one for one in frame.objects if one.category):
            # COCO gives a mask as the lengths of its runs, down each column.
            changes = np.flatnonzero(np.diff((frame.ids == thing.id).T.ravel(), prepend=False))
            runs = np.diff(changes, prepend=0, append=frame.ids.size).tolist()
            coco["annotations"].append({
                "id": len(coco["annotations"]) + 1, "image_id": image, "iscrowd": 0,
                "category_id": list(SHAPES).index(thing.category) + 1, "bbox": thing.box,
                "area": thing.pixels, "segmentation": {"size": [480, 640], "counts": runs}})

(output / "annotations.json").write_text(json.dumps(coco))
print(f"wrote {len(coco['images'])} pictures with {len(coco['annotations'])} objects to {output}")
