"""Edits, names, errors, watches, views, and what happens when a connection breaks."""

import os
import pickle
import re
import threading
import urllib.request
import wave
from datetime import datetime, timezone
from pathlib import Path

import numpy as np
import pytest

import scenecast
from scenecast import Edit

ARM = Path(__file__).resolve().parents[2] / "client-sdk/examples/python/arm.urdf"
SERVER = os.environ.get("SCENECAST_TEST_SERVER", "process")


def test_an_edit_applies_whole_or_not_at_all(scene):
    with scene.edit() as edit:
        edit.set_node("a", position=np.arange(3)).set_node("b", parent="a")
    with pytest.raises(scenecast.NotFound) as refusal:
        scene.commit(Edit().delete_node("b").update_node("c", visible=False))
    error = pickle.loads(pickle.dumps(refusal.value))
    assert (error.reason, error.operation) == ("NODE_NOT_FOUND", 1)
    with pytest.raises(KeyError), scene.edit() as edit:
        edit.delete_node("b")
        raise KeyError
    assert scene.read()["nodes"] == {"a": {"position": [0, 1, 2]}, "b": {"parent": "a"}}
    before = scene.position()
    scene.commit(Edit().move_nodes(["a", "b"], positions=np.eye(3)[:2]))
    with pytest.raises(scenecast.Aborted):
        scene.commit(Edit().require(node="a", unchanged_since=before).delete_node("b"))
    scene.commit(Edit().undo())
    assert scene.read(ids=["a"])["nodes"] == {"a": {"position": [0, 1, 2]}}
    assert scene.step(0.5).tick == before.tick + 30


def test_a_refused_operation_leaves_the_edit_as_it_was():
    edit = Edit().step(1)
    with pytest.raises(scenecast.InvalidArgument, match='postion.*did you mean "position"'):
        edit.set_node("a", postion=[0, 0, 0], model={"asset": "a.glb"})
    assert len(edit.request.operations) == 1 and not edit.pending


def test_arrays_go_in_and_come_out_whole(scene):
    random = np.random.default_rng(0)
    triangles = {"positions": random.random((300_000, 3), np.float32),
                 "indices": random.integers(300_000, size=(100_000, 3))}
    scene.commit(Edit().set_node("a", mesh={"triangles": triangles}).timestamp(5)
                 .set_node("b", mesh={"triangles": triangles}))
    read = scene.read()
    for name, array in triangles.items():
        assert np.array_equal(read["nodes"]["b"]["mesh"]["triangles"][name].reshape(-1, 3), array)
    assert scene.apply(read, replace=True).timestamp == 5
    with pytest.raises(scenecast.InvalidArgument, match=r"indices\[1\] is -1"):
        Edit().set_node("a", mesh={"triangles": {"indices": np.array([0, -1, 2])}})


def test_names_with_slashes_and_pairs_for_parts(scene):
    scene.apply({"up": "z", "nodes": {
        "/r1/arm": {"model": {"asset": ARM}, "parts": {"hand": {"category": "tool"}}},
        "/r1/arm/eye": {"parent": ("/r1/arm", "hand"), "position": [0, 0, 1],
                        "camera": {"fov_degrees": 20}},
        "a%2Fb": {"parent": "/r1/arm/eye"}}})
    nodes = scene.read()["nodes"]
    assert nodes["/r1/arm/eye"]["parent"] == ("/r1/arm", "hand")
    assert nodes["a%2Fb"]["parent"] == "/r1/arm/eye"
    frame = scene.render((64, 64), "/r1/arm/eye", part_ids=True)
    assert frame.mask(("/r1/arm", "hand"))[32, 32] and frame.labels(["tool"])[32, 32] == 1
    assert ("/r1/arm", "hand") in [one.name for one in frame.objects]
    coarse = scene.render((64, 64), "/r1/arm/eye", ids=True)
    assert np.array_equal(coarse.labels(["tool"]), frame.labels(["tool"]))
    with pytest.raises(scenecast.InvalidArgument, match="part_ids=True"):
        coarse.mask(("/r1/arm", "base"))
    assert scene.bounds(("/r1/arm", "base"))[0] == pytest.approx([-0.12, -0.12, 0], abs=1e-3)
    assert [joint.name for joint in scene.describe_model("/r1/arm").joints][:1] == ["waist"]
    # As in a file, where the dict itself has the model.
    scene.apply({"nodes": {"arm": {"model": {"asset": ARM}}, "pen": {"parent": "arm/hand"}}})
    assert scene.read()["nodes"]["pen"]["parent"] == ("arm", "hand")


def test_commit_times_have_microseconds_and_frames_repeat_a_timestamp(scene):
    start = datetime.now(timezone.utc)
    times = [scene.commit(Edit().set_node("a")).time for _ in range(3)]
    assert start < times[0] < times[1] < times[2] < datetime.now(timezone.utc)
    assert scene.render((8, 8)).timestamp is None
    scene.commit(Edit().set_node("b").timestamp_ns(1_700_000_000_123_456_789))
    scene.commit(Edit().set_node("c"))
    assert scene.render((8, 8)).timestamp_ns == 1_700_000_000_123_456_789
    assert scene.render((8, 8), edit=Edit().step(1).timestamp(start)).timestamp == start.timestamp()
    assert scene.render((8, 8), edit=Edit().step(1).timestamp(0)).timestamp == 0


def test_views_and_watches_get_a_timestamp_that_comes_alone(scene):
    with scene.view((8, 8)) as view, scene.watch() as watch:
        watch.next()
        for time in (1, 2, 3):
            commit = scene.commit(Edit().step(0.001).timestamp(time))
            assert view.wait_for(commit).timestamp == watch.next().timestamp == time
    assert scene.render((8, 8), min_position=commit).timestamp == 3


def test_a_forked_child_gets_an_error_and_does_not_hang(scene, monkeypatch):
    with monkeypatch.context() as child:
        child.setattr(os, "getpid", lambda: 1)
        for call in (scene.render, lambda: scenecast.connect(scene.connection.transport.address)):
            with pytest.raises(scenecast.Error, match="spawn"):
                call()


def test_a_view_that_asks_gets_the_sound_up_to_each_frame(scene, tmp_path):
    with wave.open(str(tmp_path / "hum.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((9000 * np.sin(np.arange(8000) / 4)).astype("<i2").tobytes())
    hum = {"sound": {"asset": str(tmp_path / "hum.wav")}}
    scene.apply({"clock": "manual", "nodes": {"hum": hum}})
    with scene.view((8, 8), stream={"audio": {}, "on_request": True}) as view:
        view.next()
        scene.step(0.5)
        view.update()
        assert np.diff([packet.time for packet in view.take_audio()]).tolist() == [480] * 49
        assert view.take_audio() == []


def test_a_view_picks_and_changes(stage, card):
    stage.apply({"nodes": {"a/b": card("red")}})
    with stage.view((100, 100)) as view:
        first = view.next()
        view.wait_for(stage.commit(Edit().update_node("a/b", position=[3, 0, 0])))
        assert view.pick(50, 50) is None
        hit = view.pick(50, 50, first)
        assert hit.name == "a/b" and hit.point == pytest.approx([0.05, -0.05, 0], abs=1e-3)
        with pytest.raises(scenecast.NotFound, match="nowhere"):
            view.update(camera="nowhere")
        assert view.update(nodes={"a/b": {"material": "lime"}}).color[50, 80, 1] == 255
        assert view.update(size=(50, 50)).color[25, 40].tolist() == [0, 255, 0]
        assert view.update(nodes={}).color[25, 40].tolist() == [255, 0, 0]
        with pytest.raises(scenecast.DeadlineExceeded):
            view.next(timeout=0.1)
        threading.Timer(0.1, view.close).start()
        assert list(view) == []
    with pytest.raises(scenecast.NotFound, match="nowhere"):
        stage.view(camera="nowhere")


def test_an_edit_whose_answer_is_lost_applies_once(proxy, scene):
    with scenecast.connect(proxy.address, author="ada-lovelace") as client:
        remote = client.scene(scene.name)
        before = remote.step(0).tick
        lost = []
        # The answer to a commit has its author.
        proxy.breaks = lambda piece, from_client: (
            b"ada-lovelace" in piece and len(lost) < 2 and not lost.append(piece))
        remote.commit(Edit().create_node("a").step(1))
        lost.clear()
        remote.render((8, 8), edit=Edit().create_node("b").step(1))
    assert len(lost) == 2 and scene.position().tick == before + 120


def test_streams_go_on_across_a_restart_and_the_timestamp_is_kept(proxy, tmp_path, card):
    flags = ["--data-dir", str(tmp_path)]
    with scenecast.start_server(SERVER, flags=flags) as server:
        proxy.target = server.address
        client = scenecast.connect(proxy.address)
        scene = client.scene("room")
        scene.commit(Edit().set_node("a/b", card(None)).timestamp(3))
        watch, view = scene.watch(), scene.view((16, 16))
        assert watch.next().snapshot and view.update(size=(20, 10)).timestamp == 3
        proxy.target = None
    with client, scenecast.start_server(SERVER, flags=flags) as server:
        proxy.target = server.address
        assert scene.render((8, 8)).timestamp == 3
        commit = scene.commit(Edit().update_node("a/b", position=[1, 2, 3]))
        assert view.wait_for(commit).shape == (10, 20)
        while (event := watch.next()).revision < commit.revision:
            pass
        assert [one.value["position"] for one in event.changes if one.node == "a/b"] == [[1, 2, 3]]
        client.delete_scene("room")
        with pytest.raises(scenecast.NotFound):
            list(watch)


def test_roles_and_addresses(tmp_path):
    (tmp_path / "tokens.json").write_text(
        '[{"name": "a", "role": "admin", "token": "admin-0123456789abcdef"},'
        ' {"name": "v", "role": "viewer", "token": "viewer-0123456789abcdef", "scenes": ["a"]}]')
    with scenecast.start_server(SERVER,
                                flags=["--tokens", str(tmp_path / "tokens.json")]) as server:
        with pytest.raises(scenecast.Unauthenticated):
            server.connect()
        admin = server.connect(token="admin-0123456789abcdef")
        link = admin.scene("a").share()
        admin.scene("b")
        viewer = server.connect(token="viewer-0123456789abcdef")
        scene = viewer.scene("a")
        assert scene._repr_html_() is None and scene.lidar().distances.shape == (1, 1024)
        visitor = server.connect(token=link.partition("#")[2]).scene("a")
        assert visitor.render_many([None], (8, 8))[0].shape == (8, 8)
        other = scenecast.Scene(scenecast.connection.Connection(
            scene.connection.transport, "b", "", ""), "")
        for denied in (lambda: scene.render(edit=Edit().set_node("x")), visitor.lidar,
                       lambda: visitor.render(depth=True), lambda: visitor.view(normals=True),
                       lambda: viewer.render_many([scene, other]), other.lidar):
            with pytest.raises(scenecast.PermissionDenied):
                denied()
    with pytest.raises(scenecast.InvalidArgument, match="HOST:PORT"):
        scenecast.connect("http://localhost:7421")
    with pytest.raises(scenecast.Unavailable, match="--no-such-flag"):
        scenecast.start_server(SERVER, flags=["--no-such-flag"])


def test_a_notebook_shows_a_frame_and_a_page_that_any_site_may_frame(scene):
    assert scene.render((8, 8))._repr_png_().startswith(b"\x89PNG")
    address = re.search('src="(.*?)"', scene._repr_html_())[1]
    assert address in scene._repr_html_() and len(scene.call("ListLinks")["links"]) == 1
    visitor = scenecast.connect(scene.connection.transport.address, token=address.partition("#")[2])
    assert visitor.info.role == scenecast.proto.ROLE_PIXELS
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    for page, limited in ((address, False), (scene.share(), True)):
        with fetch(page) as response:
            assert ("frame-ancestors" in response.headers["Content-Security-Policy"]) == limited
