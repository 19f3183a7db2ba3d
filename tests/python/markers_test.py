"""Point clouds, paths, arrows, axes, grids and frusta. The stage has 10 pixels to a metre."""

import numpy as np
import pytest

import scenecast
from scenecast import Edit

NAN = float("nan")


def picture(stage, **node):
    return stage.render((100, 100), edit=Edit().set_node("marker", node)).color


def test_points_have_sizes_in_pixels_or_metres_and_nan_is_missing(stage):
    positions = np.array([[-2, 0, 0], [NAN, 0, 0], [2, 0, 0]])
    colors = np.array([[255, 0, 0], [0, 255, 0], [10, 20, 200]], np.uint8)
    color = picture(stage, points={"positions": positions, "colors": colors, "pixels": 4})
    assert color.any(axis=2).sum() == 32
    assert color[50, [30, 70]].tolist() == [[255, 0, 0], [10, 20, 200]]
    assert picture(stage, points={"positions": positions, "metres": 1}).any(axis=2).sum() == 200
    assert np.array_equal(stage.read()["nodes"]["marker"]["points"]["positions"], positions,
                          equal_nan=True)


@pytest.mark.parametrize("empty", [np.zeros((0, 3)), [], np.full((5, 3), NAN),
                                   np.array([[0, 0, np.inf]])])
def test_an_empty_scan_clears_the_cloud(stage, empty):
    assert picture(stage, points={"positions": [[0, 0, 0]]}).any()
    assert not picture(stage, points={"positions": empty}).any()


def test_colour_maps(stage):
    positions = [[-2, 0, 0], [0, 0, 0], [2, 0, 0]]
    color = picture(stage, points={"positions": positions, "values": [5, NAN, 9]})
    assert color[50, [30, 50, 70]] == pytest.approx(
        np.array([[68, 1, 84], [0, 0, 0], [253, 231, 37]]), abs=8)
    color = picture(stage, points={"positions": positions, "color_by": "x", "color_map": "grey",
                                   "min": -4, "max": 0})
    assert color[50, [30, 50, 70], 0] == pytest.approx([128, 255, 255], abs=1)


def test_a_point_takes_16_bytes():
    scan = {"positions": np.ones((64, 1000, 3)), "values": np.ones((64, 1000))}
    assert Edit().set_node("scan", points=scan).request.ByteSize() < 16 * 64_000 + 50


def test_a_polyline_has_clean_joins_and_breaks_at_nan(stage):
    square = [[-3, -3, 0], [3, -3, 0], [3, 3, 0], [-3, 3, 0]]
    color = picture(stage, polyline={"positions": square, "closed": True, "pixels": 10},
                    opacity=0.5)
    wanted = np.zeros((100, 100), bool)
    wanted[15:85, 15:85], wanted[25:75, 25:75] = True, False
    assert np.array_equal(color.any(axis=2), wanted)
    # No pixel is blended twice.
    assert len(np.unique(color[wanted])) == 1
    color = picture(stage,
                    polyline={"positions": [*square[:2], [NAN] * 3, *square[2:]], "metres": 1})
    assert color.any(axis=2).sum() == 2 * 600


def test_arrows_and_axes_point_the_right_way(stage):
    color = picture(stage, axes={"length": 4})
    assert color[50, 70].argmax() == 0 and color[30, 50].argmax() == 1 and not color[50, 30].any()
    stage.commit(Edit().delete_node("marker"))
    color = picture(stage, arrows={"origins": [[-4, 2, 0], [0, 0, 0]], "colors": ["red", "blue"],
                                   "vectors": [[8, 0, 0], [0, 0, 0]], "radius": 0.2})
    widths = color.any(axis=2).sum(axis=0)
    assert widths[20] == 4 and widths[70:90].max() > 6 and widths[89] < 3 and not widths[90:].any()
    assert not color[..., 2].any()


def test_a_grid_has_a_line_at_each_step(stage):
    color = picture(stage, grid={"spacing": 2, "cells": 2, "upright": "z", "pixels": 2})
    assert np.flatnonzero(color[40].any(axis=1)).tolist() == [9, 10, 29, 30, 49, 50, 69, 70, 89, 90]


def test_a_frustum_outlines_what_its_camera_sees_and_is_hidden_from_that(stage):
    color = picture(stage, camera={"fov_degrees": 90},
                    frustum={"length": 2, "aspect": 2, "pixels": 2})
    rows, columns = np.nonzero(color.any(axis=2))
    assert (columns.min(), columns.max(), rows.max()) == pytest.approx((9, 90, 70), abs=1)
    assert rows.min() < 28
    assert not stage.render((100, 100), "marker").color.any()
    with pytest.raises(scenecast.Error, match="camera"):
        stage.apply({"nodes": {"other": {"frustum": {}}}})


def test_a_sensor_does_not_see_its_own_axes(stage):
    stage.apply({"nodes": {"eye": {"camera": {"axes": "opencv"}, "axes": {"length": 0.3}}}})
    assert not stage.render((64, 64), "eye").color.any()
    assert np.isnan(stage.lidar("eye", columns=8, elevations=[-45, 0, 45]).distances).all()
    assert stage.trace_rays([0.1, 0, 1], [0, 0, -1]).distances < 1


@pytest.mark.parametrize("marker, words", [
    ({"points": {"positions": np.ones((2, 3)), "values": [1]}}, "values"),
    ({"points": {"positions": np.ones((2, 4))}}, "rows of 3"),
    ({"points": {"positions": np.ones((1, 3)), "colors": [[255, 0, 0]]}}, "NumPy"),
    ({"points": {"positions": np.ones((1, 3)), "colors": np.array([[255, 0, 0]])}}, "uint8"),
    ({"polyline": {"positions": np.ones((3, 3)), "colors": ["red"] * 2}}, "colors"),
    ({"arrows": {"vectors": np.ones((3, 3)), "origins": np.ones((2, 3))}}, "origins")])
def test_bad_markers_are_refused(stage, marker, words):
    with pytest.raises(scenecast.InvalidArgument, match=words):
        stage.apply({"nodes": {"marker": marker}})
