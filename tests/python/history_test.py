"""A scene's past, and what an idle client keeps."""

import os
import time

import pytest

import scenecast

SERVER = os.environ.get("SCENECAST_TEST_SERVER", "process")


@pytest.fixture
def stored(tmp_path):
    flags = ["--data-dir", str(tmp_path), "--connection-idle-seconds", "2"]
    with scenecast.start_server(SERVER, flags=flags) as server:
        with scenecast.connect(server.address, author="ada") as client:
            yield client


def test_a_revision_is_read_rendered_viewed_copied_and_restored(stored, card):
    scene = stored.scene("room")
    red = {"baseColor": "red", "unlit": True}
    scene.apply({"clock": "manual", "materials": {"red": red}, "nodes": {"card": card("red")}})
    scene.step(0.5)
    then = scene.render((16, 16))
    scene.step(0.5)
    scene.commit(scenecast.Edit().delete_node("card"))

    assert list(scene.read(revision=1)["nodes"]) == ["card"]
    again = scene.render((16, 16), revision=then)
    assert again.position == then.position and (again.color == then.color).all()
    assert scene.render((16, 16), revision=1).tick == 60
    with scene.view((16, 16), revision=1, tick=10) as view:
        assert (view.next().tick, view.pick(8, 8).node) == (10, "card")
    assert stored.scene("copy", copy_of="room", revision=1).read() == scene.read(revision=1)

    deletion, creation = scene.log(node="card")
    assert (deletion.revision, deletion.author, creation.last_tick) == (2, "ada", 60)
    assert deletion.changes == (scenecast.ChangeSummary("deleted", "card", None, ()),)
    assert scene.commit(scenecast.Edit().restore_revision(1)).revision == 3
    assert list(scene.read()["nodes"]) == ["card"]
    assert scene.purge_history() == 3
    with pytest.raises(scenecast.NotFound, match="the oldest revision left is 3"):
        scene.read(revision=1)
    with pytest.raises(scenecast.InvalidArgument, match="needs `revision`"):
        scene.render(tick=3)
    with pytest.raises(scenecast.InvalidArgument, match="revision"):
        scene.read(revision=-1)


def test_an_idle_client_keeps_its_owned_nodes_and_its_undo(stored):
    scene = stored.scene("room")
    scene.commit(scenecast.Edit().set_node("mine").add(own_node={"id": "mine"}))
    scene.commit(scenecast.Edit().set_node("undone"))

    def sweeps():
        return int(scene.call("GetStats")["values"]["sweeps"])

    later = sweeps() + 5
    while sweeps() < later:
        time.sleep(0.1)
    scene.commit(scenecast.Edit().undo())
    assert list(scene.read()["nodes"]) == ["mine"]
