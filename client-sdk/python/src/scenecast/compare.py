"""Whether two pictures look alike, as `scenecast compare` and the C++ test kit judge it."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InvalidArgument
from .png import with_alpha
from .shorthand.scalars import wrong

_XYZ_FROM_RGB = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722],
                          [0.0193, 0.1192, 0.9505]]) / [[0.9505], [1], [1.089]]


@dataclass(frozen=True)
class Tolerance:
    """The defaults pass another rasteriser's rounding and edges. All zeros demand equal pixels."""

    #: Two colours match within this distance in CIELAB, where about 2.3 is just noticeable.
    color: float = 3
    #: A pixel may find its match this many pixels away, up to 8.
    shift: int = 1
    #: This share of the pixels may have none.
    share: float = 0.0001

    def __post_init__(self) -> None:
        if not (self.color >= 0 and 0 <= self.shift <= 8 and 0 <= self.share <= 1):
            raise InvalidArgument("a tolerance needs a color of at least 0, a shift from 0 to 8, "
                                  "and a share from 0 to 1")


@dataclass(frozen=True, eq=False)
class Comparison:
    """It is true if the pictures are alike."""

    alike: bool
    #: The pixels that have no match.
    differing: int
    summary: str
    #: Red where they differ, and yellow where the tolerance hid a difference.
    difference: NDArray[np.uint8]

    def __bool__(self) -> bool:
        return self.alike


def _appearance(rgba: NDArray[np.uint8]) -> NDArray[Any]:
    """CIELAB under D65, of the colour over black, and then alpha on the scale of lightness."""
    srgb, alpha = rgba[..., :3] / 255, rgba[..., 3] / 255
    linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    share = linear * alpha[..., None] @ _XYZ_FROM_RGB.T
    x, y, z = np.moveaxis(np.where(share > 0.008856, np.cbrt(share), 7.787 * share + 16 / 116), 2,
                          0)
    return np.dstack([116 * y - 16, 500 * (x - y), 200 * (y - z), 100 * alpha])


def _distance_around(wanted: NDArray[Any], image: NDArray[Any], shift: int) -> NDArray[Any]:
    height, width = image.shape[:2]
    padded = np.pad(image, [(shift, shift), (shift, shift), (0, 0)], "edge")
    least = np.full((height, width), np.inf)
    for y, x in product(range(2 * shift + 1), repeat=2):
        least = np.minimum(least,
                           np.linalg.norm(wanted - padded[y:y + height, x:x + width], axis=2))
    return least


def compare(expected: NDArray[np.uint8], actual: NDArray[np.uint8],
            tolerance: Tolerance = Tolerance()) -> Comparison:
    """Of rows of RGB or RGBA pixels. Pictures of two sizes are never alike."""
    for image in (expected, actual):
        if np.ndim(image) != 3 or image.dtype != np.uint8 or image.shape[2] not in (3, 4):
            raise wrong(image, "the picture", "rows of RGB or RGBA pixels of uint8")
    one, other = with_alpha(expected), with_alpha(actual)
    height, width = other.shape[:2]
    difference = np.full((height, width, 3), (255, 0, 0), np.uint8)
    if one.shape != other.shape:
        return Comparison(False, height * width, f"the sizes differ: {one.shape[1]}x{one.shape[0]} "
                          f"and {width}x{height}", difference)
    looks = _appearance(one), _appearance(other)
    # Both ways, or a thin thing that only one of them has would go unseen.
    distance = np.maximum(_distance_around(looks[0], looks[1], tolerance.shift),
                          _distance_around(looks[1], looks[0], tolerance.shift))
    difference[distance <= tolerance.color] = (255, 220, 0)
    equal = (one == other).all(axis=2)
    difference[equal] = (160 + one[..., :3] @ np.array([1, 2, 1]) // 12)[equal][:, None]
    differing, allowed = int((distance > tolerance.color).sum()), int(tolerance.share * equal.size)
    worst = f", by up to {distance.max():.1f}" if differing else ""
    return Comparison(differing <= allowed, differing,
                      f"{differing} of {equal.size} pixels differ{worst}, and {allowed} may",
                      difference)
