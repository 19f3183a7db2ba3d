"""Rays in bulk, and lidars."""

import numpy as np
import pytest

import scenecast
from scenecast import Edit


def test_rays_meet_what_the_depth_image_shows(stage):
    holes = np.full((4, 4, 4), 255, np.uint8)
    holes[::2, ::2, 3] = 0
    stage.apply({"materials": {"fence": {"base_color_texture": {"asset": holes,
                                                                "filter": "nearest"},
                                         "alpha_cutoff": 0.5}}, "nodes": {
        "torus": {"mesh": {"torus": {}}, "scale": [4, -3, 2], "rotation": [0.5, 0.1, 0, 0.86]},
        "fence": {"position": [2, -2, 3],
                  "mesh": {"box": {"size": [4, 4, 0.1]}, "material": "fence"}},
        "balls": {"mesh": {"sphere": {}}, "instances": {"positions": [[-4, 4, 0], [4, 4, 1]]}},
        "hidden": {"mesh": {"box": {}}, "position": [0, 0, 4], "visible": False}}})
    frame = stage.render((100, 100), depth=True, instance_ids=True)
    rows, columns = np.indices((100, 100))
    origins = np.dstack([columns / 10 - 4.95, 4.95 - rows / 10, np.full((100, 100), 5)])
    hits = stage.trace_rays(origins, [0, 0, -7], instance_ids=True)
    assert (hits.ids == frame.ids).mean() > 0.998 and len(hits.objects) == 4
    same = (hits.ids == frame.ids) & (frame.ids > 0)
    assert np.quantile(np.abs(hits.distances - frame.depth)[same], 0.99) < 2e-3
    assert np.array_equal(np.isnan(hits.distances), hits.ids == 0)
    assert hits.points[same][:, :2] == pytest.approx(origins[same][:, :2], abs=1e-5)


@pytest.mark.parametrize("far", [0, 1e7])
def test_a_lidar_scans_in_its_own_frame(scene, far):
    scene.apply({"up": "z", "nodes": {
        "site": {"position": [far, far, 0]},
        "floor": {"parent": "site", "mesh": {"plane": {"size": [50, 50]}}},
        "wall": {"parent": "site", "position": [0, 3.5, 0], "mesh": {"box": {"size": [4, 1, 4]}}},
        "/base/laser": {"parent": "site", "position": [0, 0, 1], "rotation": [0, 0, 1, 1]}}})
    scan = scene.lidar("/base/laser", columns=4, elevations=[0, -30], normals=True, ids=True)
    assert scan.distances == pytest.approx(np.array([[np.nan, np.nan, 3, np.nan], [2] * 4]),
                                           abs=1e-4, nan_ok=True)
    assert scan.points[0, 2] == pytest.approx([3, 0, 0], abs=1e-4)
    assert scan.normals[0, 2] == pytest.approx([-1, 0, 0], abs=1e-4)
    assert scan.mask("floor")[1].all()
    moved = scene.commit(Edit().update_node("wall", position=[0, 5.5, 0]).timestamp_ns(7)
                         .set_node("/base/laser", points={"positions": scan.points}))
    again = scene.lidar("/base/laser", columns=1, azimuths=(0, 0), max_distance=6)
    assert (again.distances[0, 0], again.revision, again.timestamp_ns) == (
        pytest.approx(5, abs=1e-4), moved.revision, 7)


def test_very_many_rays_come_back_whole_and_in_order(scene):
    scene.apply({"nodes": {"floor": {"mesh": {"plane": {}}}}})
    heights = np.linspace(1, 2, 400_000)
    hits = scene.trace_rays(np.outer(heights, [0, 1, 0]), [0, -1, 0])
    assert np.abs(hits.distances - heights).max() < 1e-5
    assert scene.trace_rays([0, 0, 0], np.zeros((0, 3))).distances.shape == (0,)


def test_bad_rays_are_refused(scene):
    with pytest.raises(scenecast.InvalidArgument, match="directions"):
        scene.trace_rays([0, 0, 0], [[0, 0, 0]])
    with pytest.raises(scenecast.InvalidArgument, match="rows of 3"):
        scene.trace_rays(np.ones((2, 3)), np.ones((3, 3)))
    with pytest.raises(scenecast.NotFound, match="a/b"):
        scene.lidar("a/b")
    with pytest.raises(scenecast.ResourceExhausted, match="max_rays"):
        scene.lidar(columns=2**31, elevations=np.zeros(8))
    with pytest.raises(scenecast.InvalidArgument, match="depth"):
        scene.lidar(depth=True)
