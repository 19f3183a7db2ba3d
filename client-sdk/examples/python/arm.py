"""An arm follows recorded joint angles, and draws the path of its hand: arm.py [OUTPUT_FOLDER]"""

import csv
import sys
from pathlib import Path

import scenecast

HERE = Path(__file__).parent
output = Path(sys.argv[1] if len(sys.argv) > 1 else "arm")
output.mkdir(exist_ok=True)

scene = scenecast.connect().scene("arm")
scene.apply({"up": "z", "look": "studio", "nodes": {
    "/robot": {"model": {"asset": HERE / "arm.urdf"}},
    "/robot/tool": {"parent": ("/robot", "hand"), "axes": {"length": 0.15}},
    "/grid": {"grid": {"spacing": 0.2}},
    "/camera": {"position": [1.7, -1.1, 1.1], "look_at": [0.2, 0, 0.4],
                "camera": {"fov_degrees": 35}},
}}, replace=True)

path = []
with open(HERE / "arm_angles.csv", newline="", encoding="utf-8-sig") as recording:
    for number, row in enumerate(csv.DictReader(recording)):
        angles = {name: float(text) for name, text in row.items()}
        time = angles.pop("time")
        scene.commit(scenecast.Edit().update_node("/robot", joint_positions=angles).timestamp(time))
        path.append(scene.call("GetPoses", ids=["/robot/tool"])["poses"][0]["position"])
        trace = scenecast.Edit().set_node("/path", polyline={"positions": path}, tint="crimson")
        frame = scene.render(size=(640, 480), part_ids=True, edit=trace)
        frame.save(output / f"{number:03}.png")
        hand = frame.mask(("/robot", "hand"))
        print(f"{frame.timestamp:.1f} s: the hand covers {hand.sum()} pixels")
