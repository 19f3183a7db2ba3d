"""A visual test. Run it with pytest, which starts a server for it."""

import scenecast
from scenecast.golden import Golden


def test_the_crate_stands_in_front_of_the_wall(scene: scenecast.Scene, golden: Golden) -> None:
    scene.apply({"nodes": {
        "wall": {"position": [0, 0, -1], "mesh": {"box": {"size": [4, 3, 0.1]}}},
        "crate": {"mesh": {"box": {}}, "tint": "peru"},
        "camera": {"position": [1.5, 1, 3], "look_at": [0, 0, 0], "camera": {}},
    }})
    frame = scene.render(size=(256, 256), depth=True, ids=True)

    assert frame.mask("crate")[128, 128]
    assert frame.depth[128, 128] < frame.depth[frame.mask("wall")].min()
    golden(frame, "goldens/room.png")
