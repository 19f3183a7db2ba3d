"""The examples of docs/guides/python.md, as programs."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "client-sdk/examples/python"


def run(server, *words, **environment):
    return subprocess.run([sys.executable, "-B", *words], check=True, stdout=subprocess.PIPE,
                          text=True,
                          env={**os.environ, "SCENECAST_SERVER": server.address,
                               **environment}).stdout


def test_the_arm_follows_its_recording(scenecast_server, tmp_path):
    lines = run(scenecast_server, EXAMPLES / "arm.py", tmp_path).splitlines()
    assert re.fullmatch(r"1.9 s: the hand covers [1-9]\d+ pixels", lines[-1])
    assert len({file.read_bytes() for file in tmp_path.iterdir()}) == len(lines) == 20


def test_the_datasets_masks_fit_their_boxes(scenecast_server, tmp_path):
    run(scenecast_server, EXAMPLES / "dataset.py", tmp_path)
    coco = json.loads((tmp_path / "annotations.json").read_text())
    assert len(list(tmp_path.glob("*.png"))) == len(coco["images"]) == 12
    assert {one["category_id"] for one in coco["annotations"]} == {1, 2, 3}
    for one in coco["annotations"]:
        runs = one["segmentation"]["counts"]
        columns, rows = np.nonzero(np.repeat(np.arange(len(runs)) % 2, runs).reshape(640, 480))
        assert len(rows) == one["area"]
        assert one["bbox"] == [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]


def test_the_code_of_the_guides_runs(scenecast_server, tmp_path, monkeypatch):
    """Each page's blocks are one program."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "arm.urdf").write_bytes((EXAMPLES / "arm.urdf").read_bytes())
    for page in ("python", "sensors", "markers"):
        text = (ROOT / f"docs/guides/{page}.md").read_text("utf-8")
        blocks = re.findall(r"^```python\n(.*?)^```$", text, re.M | re.S)
        assert blocks
        run(scenecast_server, "-c", "".join(blocks).replace('"127.0.0.1:7421"', ""),
            PATH=f"{os.environ['SCENECAST_BIN']}:{os.environ['PATH']}")


def test_stubs_of_a_programs_own_work_beside_the_package(scenecast_server, tmp_path):
    subprocess.run(["protoc", f"-I{ROOT / 'proto'}", f"--python_out={tmp_path}",
                    "scenecast/v1/position.proto"], check=True)
    code = "from scenecast.v1 import position_pb2 as p; import scenecast; print(p.Position(tick=3))"
    path = f"{os.environ['PYTHONPATH']}:{tmp_path}"
    assert run(scenecast_server, "-c", code, PYTHONPATH=path).strip() == "tick: 3"
