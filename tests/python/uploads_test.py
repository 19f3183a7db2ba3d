"""Files, the files that they name, and golden images."""

import json
import os

import numpy as np
import pytest

import scenecast
from scenecast.png import encode_png

TRIANGLE = "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"
RED = np.full((2, 2, 3), (255, 0, 0), np.uint8)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def model_naming(folder, texture):
    write(folder / "m.mtl", f"newmtl m\nmap_Kd {texture}\n")
    return write(folder / "m.obj", TRIANGLE)


def test_a_scene_file_brings_its_model_and_what_that_names(scene, tmp_path):
    model_naming(tmp_path / "car", "..\\Textures\\RED.png")
    write(tmp_path / "textures/red.png", encode_png(RED))
    file = write(tmp_path / "scene.json", '{"nodes": {"car": {"model": {"asset": "car/m.obj"}}}}')
    scene.apply(file)
    assert len(scene.read()["nodes"]["car"]["model"]["asset"]["files"]) == 2
    assert (scene.render((64, 64)).color.astype(int) @ [1, -1, -1]).max() > 50


def test_a_graph_from_babylon_brings_the_image_that_it_names(scene, tmp_path):
    def link(name, block, output):
        return [{"inputName": name, "targetBlockId": block, "targetConnectionName": output}]

    write(tmp_path / "paint/red.png", encode_png(RED))
    graph = write(tmp_path / "paint/graph.json", json.dumps({"outputNodes": [3], "blocks": [
        {"customType": "BABYLON.InputBlock", "id": 1, "name": "uv", "mode": 1},
        {"customType": "BABYLON.TextureBlock", "id": 2, "inputs": link("uv", 1, "output"),
         "texture": {"url": "red.png"}},
        {"customType": "BABYLON.FragmentOutputBlock", "id": 3, "inputs": link("rgb", 2, "rgb")}]}))
    scene.apply({"materials": {"m": {"graph": graph}},
                 "nodes": {"box": {"mesh": {"box": {}, "material": "m"}}}})
    assert list(scene.render((32, 32)).color[16, 16]) == [255, 0, 0]
    with pytest.raises(scenecast.InvalidArgument, match="Node Material Editor.*cut short"):
        scene.apply({"materials": {"m": {"graph": write(graph, '{"blocks": [')}}})


def test_a_model_cannot_name_files_outside_its_root(scene, tmp_path):
    secret = write(tmp_path / "private/secret.png", encode_png(RED))
    model = model_naming(tmp_path / "car", "../private/secret.png")
    with pytest.raises(scenecast.InvalidArgument, match="m.obj.*outside its folder"):
        scene.upload(model)
    assert len(scene.upload(model, root=tmp_path).files) == 2
    os.symlink(secret, tmp_path / "car/link.png")
    with pytest.raises(scenecast.InvalidArgument, match="outside its folder"):
        scene.upload(model_naming(tmp_path / "car", "link.png"))
    os.symlink(write(tmp_path / "car/key", "secret"), tmp_path / "car/key.png")
    for name in ("key", "key.png"):
        assert list(scene.upload(model_naming(tmp_path / "car", name)).files) == ["m.mtl"]


def test_a_robot_finds_its_package(scene, tmp_path):
    write(tmp_path / "renamed/package.xml", "<package><name> arm </name></package>")
    write(tmp_path / "renamed/data/link.obj", TRIANGLE)
    urdf = write(tmp_path / "renamed/robots/v2/arm.urdf", """<robot name="a"><link name="l"><visual>
        <geometry><mesh filename="package://arm/data/link.obj"/></geometry>
        </visual></link></robot>""")
    assert list(scene.upload(urdf).files) == ["package://arm/data/link.obj"]


def test_missing_files_are_named(scene, tmp_path):
    with pytest.raises(scenecast.NotFound, match="nodes.a.model.asset: .*gone.glb"):
        scene.apply({"nodes": {"a": {"model": {"asset": tmp_path / "gone.glb"}}}})
    with pytest.warns(scenecast.SceneWarning, match="gone.png"):
        scene.apply({"nodes": {"a": {"model": {"asset": model_naming(tmp_path, "gone.png")}}}})


def test_an_upload_shows_progress_and_resumes(proxy, scene):
    data = np.random.default_rng(0).bytes(12 << 20)
    breaks, steps = [], []
    proxy.breaks = lambda piece, from_client: (
        proxy.bytes_from_clients > 9 << 20 and not breaks and not breaks.append(1))
    with scenecast.connect(proxy.address) as client:
        remote = client.scene(scene.name)
        remote.upload(data, progress=lambda *step: steps.append(step))
        remote.upload(data, progress=pytest.fail)
    assert breaks and len(steps) > 10 and steps[-1] == (len(data), len(data))
    assert proxy.bytes_from_clients < 20 << 20
    with pytest.raises(ZeroDivisionError):
        scene.upload(data[1:], progress=lambda done, total: 1 / 0)


def test_a_golden_image_is_written_matched_and_missed(stage, card, golden, tmp_path, monkeypatch):
    monkeypatch.setenv("SCENECAST_TEST_OUTPUT", str(tmp_path / "failures"))
    monkeypatch.delenv("SCENECAST_UPDATE_GOLDENS", raising=False)
    stage.apply({"nodes": {"a": card("red")}})
    path, frame = tmp_path / "goldens/a.png", stage.render((100, 100))
    with pytest.raises(AssertionError, match="(?s)no golden image.*SCENECAST_UPDATE_GOLDENS"):
        golden(frame, path)
    with monkeypatch.context() as updating:
        updating.setenv("SCENECAST_UPDATE_GOLDENS", "1")
        golden(frame, path)
    golden(np.roll(frame.color, 1, axis=1), path)
    with pytest.raises(AssertionError, match="116 of 10000 pixels differ"):
        golden(np.roll(frame.color, 3, axis=1), path)
    assert len(list((tmp_path / "failures").iterdir())) == 3
