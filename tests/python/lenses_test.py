"""Real cameras' lenses, the conventions of poses, and scenes whose up is Z."""

import numpy as np
import pytest

import scenecast
from scenecast import Edit

BASE = {"fx": 250.0, "fy": 260.0, "cx": 171.3, "cy": 110.6, "width": 320, "height": 240}
LENSES = {
    "pinhole": BASE,
    "plumb_bob": {**BASE, "distortion": [-0.28, 0.07, 0.002, -0.003, 0.01]},
    "rational": {**BASE, "distortion": [0.3, -0.1, 0.001, 0.002, 0.01, 0.5, -0.05, 0.02, 0.003, 0,
                                        -0.002, 0.001]},
    "fisheye": {**BASE, "fx": 110.0, "fy": 112.0, "fisheye": [0.03, -0.01, 0.002, -0.0003]},
}


def project(lens, points):
    """The formulas of OpenCV's projectPoints and fisheye.projectPoints."""
    x, y, z = np.moveaxis(points, -1, 0)
    if "fisheye" in lens:
        angle = np.arctan2(np.hypot(x, y), z)
        bent = angle * np.polyval([*lens["fisheye"][::-1], 1], angle**2) / np.hypot(x, y)
        u, v = x * bent, y * bent
    else:
        k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4 = (lens.get("distortion",
                                                                   []) + [0] * 12)[:12]
        x, y = x / z, y / z
        r2 = x * x + y * y
        radial = np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2)
        u = x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + s1 * r2 + s2 * r2**2
        v = y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y + s3 * r2 + s4 * r2**2
    return np.stack([lens["fx"] * u + lens["cx"], lens["fy"] * v + lens["cy"]], axis=-1)


def look_through(stage, lens):
    """The camera's space is then the world's."""
    stage.commit(Edit().set_node("camera", camera={"intrinsics": lens, "axes": "opencv"},
                                 clear=["camera", "position"]))


@pytest.mark.parametrize("name", LENSES)
def test_colour_and_ids_put_a_point_within_a_tenth_of_a_pixel(stage, name):
    lens = LENSES[name]
    look_through(stage, lens)
    reach = np.array([1.3, 0.85] if name == "fisheye" else [0.45, 0.3])
    turns = np.array([(x, y) for x in (-1, -0.4, 0.2, 0.9) for y in (-1, 0.1, 1)]) * reach
    angles = np.linalg.norm(turns, axis=1, keepdims=True)
    points = 5 * np.hstack([turns / angles * np.sin(angles), np.cos(angles)])
    radius = 0.22 if name == "fisheye" else 0.13
    stage.apply({"nodes": {"dots": {"instances": {"positions": points}, "mesh": {
        "sphere": {"radius": radius}, "material": "white"}}}})
    frame = stage.render((320, 240), instance_ids=True, quality="high")
    light = (frame.color[..., 0] / 255) ** 2.2
    rows, columns = np.indices(light.shape)
    offsets = []
    for number, point in enumerate(points):
        # The middle of the area that its outline encloses.
        first = np.cross(point, [0, 1, 0]) / np.linalg.norm(np.cross(point, [0, 1, 0]))
        second = np.cross(point, first) / 5
        around = np.linspace(0, 2 * np.pi, 361)[:, None]
        outline = project(lens, point + radius * (first * np.cos(around) + second * np.sin(around)))
        areas = outline[:-1, 0] * outline[1:, 1] - outline[1:, 0] * outline[:-1, 1]
        middle = areas @ (outline[:-1] + outline[1:]) / (3 * areas.sum())
        near = light * (np.hypot(columns - middle[0], rows - middle[1]) < 14)
        seen = np.array([(near * columns).sum(), (near * rows).sum()]) / near.sum()
        assert np.linalg.norm(seen - middle) < 0.1
        mask = frame.mask("dots", instance=number)
        offsets.append([columns[mask].mean(), rows[mask].mean()] - middle)
    # An ID fills a pixel or leaves it, so one small disc is too coarse to judge by.
    assert np.abs(offsets).max() < 0.5 and np.linalg.norm(np.mean(offsets, axis=0)) < 0.1


@pytest.mark.parametrize("name", LENSES)
def test_each_pixels_depth_is_that_of_its_own_ray(stage, name):
    lens = LENSES[name]
    look_through(stage, lens)
    slopes = []
    # On the plane z = 4 - x / 4, depth gives x / z.
    for axis in (0, 1):
        corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * 100.0
        corners[:, 2] = 4 - corners[:, axis] / 4
        stage.apply({"materials": {"white": {"double_sided": True}}, "nodes": {"wall": {"mesh": {
            "triangles": {"positions": corners, "indices": [0, 1, 2, 0, 2, 3]},
            "material": "white"}}}})
        depth = stage.render((320, 240), depth=True).depth.astype(float)
        slopes.append(16 / np.where((depth > 1) & (depth < 12), depth, np.nan) - 4)
    # Beyond this lies the wall's outline.
    ahead = np.where(np.hypot(*slopes) < 5, 1, np.nan)
    pixels = project(lens, np.dstack([*slopes, ahead]))
    error = np.linalg.norm(pixels - np.dstack(np.indices((240, 320))[::-1]), axis=2)
    assert np.isfinite(error).mean() > (0.5 if name == "fisheye" else 0.999)
    assert np.nanmax(error) < 0.1


def test_a_frame_gives_opencvs_matrices_at_its_own_size(stage):
    look_through(stage, BASE)
    frame = stage.render((640, 480))
    assert frame.camera_matrix == pytest.approx(
        np.array([[500, 0, 343.1], [0, 520, 221.7], [0, 0, 1]]))
    assert frame.opencv_from_world == pytest.approx(np.eye(4))


@pytest.mark.parametrize("axes, forward, up", [
    ("opengl", [0, 0, -1], [0, 1, 0]), ("opencv", [0, 0, 1], [0, -1, 0]),
    ("ros", [1, 0, 0], [0, 0, 1])])
def test_poses_in_each_convention(scene, axes, forward, up):
    scene.apply({"nodes": {"camera": {"camera": {"axes": axes}}}})
    pose = scene.render((8, 8)).world_from_camera
    assert -pose[:3, 2] == pytest.approx(forward) and pose[:3, 1] == pytest.approx(up)
    scene.apply({"nodes": {"camera": {"position": [3, 0, 0], "look_at": [0, 0, 0]}}})
    pose = scene.render((8, 8)).world_from_camera
    assert pose[:3, 2] == pytest.approx([1, 0, 0]) and pose[:3, 1] == pytest.approx([0, 1, 0])


@pytest.mark.parametrize("change, words", [
    ({"fx": 0}, "fx"), ({"cx": 900}, "cx"), ({"distortion": [0.1] * 14}, "distortion"),
    ({"distortion": [0.1], "fisheye": [0.1]}, "fisheye"), ({"width": 0}, "width")])
def test_a_bad_calibration_is_refused(stage, change, words):
    with pytest.raises(scenecast.InvalidArgument, match=words):
        look_through(stage, {**BASE, **change})


def test_a_calibration_is_neither_stretched_nor_ignored_in_silence(stage):
    look_through(stage, {**BASE, "width": 400})
    with pytest.warns(scenecast.SceneWarning, match="400x240"):
        stage.render()
    with pytest.raises(scenecast.InvalidArgument, match="fov_degrees"):
        stage.apply({"nodes": {"camera": {"camera": {"fov_degrees": 10}}}})


def test_what_was_written_before_up_changed_reads_back_the_same(scene):
    scene.apply({"nodes": {"post": {"mesh": {"cylinder": {"height": 4}}}}})
    scene.apply({"up": "z"})
    scene.apply(scene.read(), replace=True)
    assert scene.bounds()[1] == pytest.approx([0.5, 2, 0.5], abs=1e-3)


def test_a_scene_whose_up_is_z_looks_as_one_whose_up_is_y(scenecast_client):
    def picture(up, place):
        scene = scenecast_client.scene(f"up-{up}")
        scene.apply({"up": up, "clock": "manual", "environment": {
            "sky": {"sun": "sun"}, "fog": {"density": 0.03, "height_falloff": 0.5}}, "nodes": {
            "camera": {"position": place(4, 2, 7), "look_at": place(0, 1, 0), "camera": {}},
            "sun": {"position": place(3, 2, 1), "look_at": place(0, 0, 0),
                    "light": {"type": "directional", "intensity": 3}},
            "floor": {"mesh": {"plane": {"size": [9, 6]}}, "collider": {"plane": {}}},
            "grid": {"position": place(0, 0.02, 0), "grid": {}},
            "cone": {"position": place(-2, 0.5, 0), "mesh": {"cone": {}}, "ground_shadow": {}},
            "ball": {"position": place(1, 3, 0), "mesh": {"sphere": {}}, "tint": "red",
                     "collider": {"sphere": {}}, "body": {}}}})
        frame = scene.render((200, 150), edit=Edit().step(3))
        assert scene.call("GetPoses")["poses"][0]["position"] == pytest.approx(
            place(1, 0.5, 0), abs=0.02)
        return frame.color

    comparison = scenecast.compare(picture("y", lambda x, y, z: [x, y, z]),
                                   picture("z", lambda x, y, z: [x, -z, y]))
    assert comparison, comparison.summary
