"""Depth, IDs, normals, flow, and many cameras at once."""

import numpy as np
import pytest

import scenecast
from scenecast import Edit

SIZE = (100, 100)


def test_ids_stay_the_same_as_things_come_and_go(stage, card):
    stage.apply({"nodes": {"m": card(position=(2, 0, 0))}})
    before = stage.render(SIZE, ids=True)
    stage.apply({"nodes": {"a": card(position=(-2, 0, 0))}})
    after = stage.render(SIZE, ids=True)
    assert before.ids[50, 70] == after.ids[50, 70] != after.ids[50, 30]
    assert [(one.node, one.pixels, one.box) for one in after.objects] == [
        ("a", 400, (20, 40, 20, 20)), ("m", 400, (60, 40, 20, 20))]
    assert after.mask("a").sum() == 400 and after.ids[0, 0] == 0


def test_labels_are_inherited_and_each_instance_has_an_id(stage, card):
    stage.apply({"nodes": {
        "group": {"category": "cup"},
        "many": card(parent="group", instances={"positions": [[-3, 3, 0], [0, 3, 0], [3, 3, 0]]}),
        "own": card(parent="group", category="plate"), "none": card(position=(0, -3, 0))}})
    frame = stage.render(SIZE, instance_ids=True)
    assert [(one.node, one.instance, one.category) for one in frame.objects] == [
        ("many", 0, "cup"), ("many", 1, "cup"), ("many", 2, "cup"), ("none", None, ""),
        ("own", None, "plate")]
    assert frame.labels(["plate", "cup"])[[20, 50, 80, 0], 50].tolist() == [2, 1, 0, 0]
    assert frame.mask("many", instance=2)[20, 80] and frame.mask("many").sum() == 1200
    assert len(stage.render(SIZE, ids=True).objects) == 3


def test_a_node_can_stay_out_of_the_channels_but_not_out_of_colour(stage, card):
    stage.apply({"nodes": {"wall": card(side=8), "marks": {"visible_to_sensors": False},
                           "mark": card("red", (0, 0, 1), parent="marks")}})
    frame = stage.render(SIZE, depth=True, ids=True)
    assert frame.color[50, 50].tolist() == [255, 0, 0]
    assert frame.depth[50, 50] == pytest.approx(5, abs=1e-3)
    assert [one.node for one in frame.objects] == ["wall"]
    assert stage.trace_rays([0, 0, 5], [0, 0, -1]).distances == pytest.approx(5, abs=1e-3)


@pytest.mark.parametrize("least, depth", [(None, 4), (0.02, 4), (0.03, 5), (1, 5)])
def test_a_least_opacity_passes_through_faint_things(stage, card, least, depth):
    stage.apply({"nodes": {"wall": card(side=8), "faint": card("red", (0, 0, 1), opacity=0.02)}})
    frame = stage.render(SIZE, depth=True, min_opacity=least)
    assert frame.depth[50, 50] == pytest.approx(depth, abs=1e-3)
    hits = stage.trace_rays([0, 0, 5], [0, 0, -1], min_opacity=least)
    assert hits.distances == pytest.approx(depth, abs=1e-3)


def test_normals_are_those_of_the_surface(stage):
    stage.apply({"nodes": {"ball": {"mesh": {"sphere": {"radius": 4}}}}})
    frame = stage.render(SIZE, normals=True, depth=True)
    rows, columns = np.nonzero(frame.depth)
    points = np.stack([columns / 10 - 4.95, 4.95 - rows / 10, 5 - frame.depth[rows, columns]], 1)
    assert np.abs(frame.normals[rows, columns] - points / 4).max() < 0.01
    assert not frame.normals[0, 0].any()


def test_flow_is_the_motion_of_things_and_of_the_camera(stage, card):
    stage.apply({"nodes": {"a": card(position=(-2, 0, 0)), "b": card(position=(3, 3, 0))}})
    flow = stage.render(SIZE, flow=True, edit=Edit().update_node("a", position=[-1, 0.5, 0])).flow
    assert flow[45, 40] == pytest.approx([10, -5], abs=0.01)
    assert flow[20, 80] == pytest.approx([0, 0], abs=0.01)
    flow = stage.render(SIZE, flow=True, edit=Edit().update_node("camera", position=[1, 0, 5])).flow
    assert flow[20, 70] == pytest.approx([-10, 0], abs=0.01)
    with pytest.raises(scenecast.InvalidArgument, match="commit"):
        stage.render(SIZE, flow=True)


def test_flow_follows_a_turn_that_the_clock_makes(stage, card):
    stage.apply({"nodes": {"wheel": card(side=8,
                                         spin={"axis": [0, 0, 1], "degrees_per_second": 90})}})
    flow = stage.render(SIZE, flow=True, edit=Edit().step(1)).flow
    # The pixel is 20.5 to the right of the middle and 0.5 below it, and was a quarter turn back.
    assert flow[50, 70] == pytest.approx([21, -20], abs=0.01)


@pytest.mark.parametrize("lens", [{}, {"intrinsics": {
    "fx": 100, "fy": 100, "cx": 49.5, "cy": 49.5, "width": 100, "height": 100,
    "fisheye": [0] * 4}}])
def test_flow_follows_vertices_out_to_the_outline(stage, lens):
    corners = np.array([[-1, -0.7, 0], [1.1, -1, 0], [0.2, 1, 0]])
    stage.apply({"nodes": {"a": {"mesh": {"triangles": {"positions": corners}}}}})
    frame = stage.render(SIZE, {"position": [0, 0, 5], "lens": lens}, flow=True, ids=True,
                         edit=Edit().write_vertices("a", positions=corners + [0.25, 0, 0]))
    assert np.abs(frame.flow[frame.ids > 0] - [frame.camera_matrix[0, 0] / 20, 0]).max() < 0.4


def test_a_view_has_exact_channels_of_the_same_state_as_its_colour(stage, card):
    stage.apply({"nodes": {"card": card()}})
    with stage.view(SIZE, depth=True, ids=True, flow=True) as view:
        view.next()
        for step in range(1, 5):
            frame = view.wait_for(stage.commit(
                Edit().update_node("card", position=[step / 2, 0, step / 4]).timestamp(step)))
            still = stage.render(SIZE, depth=True, ids=True)
            assert np.array_equal(frame.color[..., 0] > 0, frame.ids > 0)
            assert np.array_equal(frame.ids, still.ids) and np.allclose(frame.depth, still.depth)
            assert frame.flow[50, 50 + 5 * step] == pytest.approx([5, 0], abs=0.01)
            assert frame.timestamp == step


def test_a_large_video_frame_has_whole_channels(stage, card):
    stage.apply({"nodes": {"card": card()}})
    with stage.view((1000, 800), codec="h264", depth=True, normals=True) as view:
        frame = view.next()
    still = stage.render((1000, 800), depth=True, normals=True)
    assert np.array_equal(frame.depth, still.depth) and np.array_equal(frame.normals, still.normals)
    assert frame.encoded.startswith(b"\0\0\0\1")


def test_many_cameras_give_what_each_gives_alone(stage, card):
    stage.apply({"nodes": {"a": card("red"),
                           "ball": {"position": [1, 1, 1], "mesh": {"sphere": {}}}}})
    cameras = ["camera", None] + [{"position": [x, 1, 6], "look_at": [0, 0, 0]} for x in range(70)]
    frames = stage.render_many(cameras, (48, 32), depth=True, ids=True,
                               edit=Edit().update_node("a", position=[0, 1, 0]))
    assert {frame.revision for frame in frames} == {stage.position().revision}
    for camera, frame in list(zip(cameras, frames, strict=True))[::7]:
        alone = stage.render((48, 32), camera, depth=True, ids=True)
        for name in ("color", "depth", "ids"):
            assert np.array_equal(getattr(frame, name), getattr(alone, name))
    with pytest.raises(scenecast.NotFound, match="nowhere"):
        stage.render_many(["camera", "nowhere"], edit=Edit().delete_node("a"))


def test_many_scenes_in_one_call(scenecast_client, stage, card):
    scenes = [scenecast_client.scene(f"copy{i}", copy_of=stage.name) for i in range(6)]
    edits = [Edit().set_node("card", card(position=(0, 0, -i))) for i in range(5)] + [None]
    results = scenecast_client.render_many(scenes, edits=edits, cameras=["camera"] * 2, size=(8, 8),
                                           depth=True)
    assert [round(frames[1].depth[4, 4]) for frames in results] == [5, 6, 7, 8, 9, 0]
    with pytest.raises(scenecast.InvalidArgument, match="edits"):
        scenecast_client.render_many(scenes, edit=Edit())
    with pytest.raises(scenecast.InvalidArgument, match="twice"):
        scenecast_client.render_many(scenes[:1] * 2)


def test_a_channel_that_was_not_asked_for_says_so(stage):
    frame = stage.render(SIZE)
    for name in ("depth", "ids", "normals", "flow"):
        with pytest.raises(scenecast.InvalidArgument, match=f"{name}=True"):
            getattr(frame, name)
    assert stage.render(SIZE, ids=True).objects == []
    assert stage.render(SIZE, transparent=True).color.shape == (100, 100, 4)
