"""Runs tests/conformance/cases.json, as the C++ and web SDKs do."""

import json
from pathlib import Path

import pytest
from google.protobuf import json_format

import scenecast
from scenecast import errors, proto
from scenecast.shorthand.reader import Reader

CASES = json.loads((Path(__file__).parents[1] / "conformance/cases.json").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(scenecast_client, tmp_path, case):
    scene = scenecast_client.scene(case["name"])

    def apply(file):
        (tmp_path / "scene.json").write_text(file if isinstance(file, str) else json.dumps(file),
                                             "utf-8")
        scene.apply(tmp_path / "scene.json")

    for file in case.get("files", []):
        apply(file)
    if refused := case.get("refused"):
        with pytest.raises(errors._BY_CODE[refused["code"]]) as refusal:
            apply(refused["file"])
        assert refused["mentions"] in str(refusal.value)
        assert refusal.value.reason == refused.get("reason", refusal.value.reason)
    stored = Reader().read(proto.Scene(), scene.read())
    assert json_format.MessageToDict(stored) == json_format.MessageToDict(
        json_format.ParseDict(case["stored"], proto.Scene()))
    if pixel := case.get("pixel"):
        frame = scene.render((64, 48), depth=True, ids=True)
        assert frame.mask(scenecast.unescape(pixel["node"]))[pixel["y"], pixel["x"]]
        assert frame.depth[pixel["y"], pixel["x"]] == pytest.approx(pixel["depth"], abs=1e-3)
