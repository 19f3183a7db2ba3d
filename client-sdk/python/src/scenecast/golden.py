"""Compares frames with golden images."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .compare import Tolerance, compare
from .frame import Frame
from .png import decode_png, encode_png


@dataclass(frozen=True)
class Golden:
    """Call it with a frame and the path of a PNG from `folder`, to assert that they look alike.

    With SCENECAST_UPDATE_GOLDENS=1 it writes the PNG instead.
    """

    folder: Path
    #: Kept in each PNG, so that a failure can say when the driver is another.
    renderer: str
    #: What the names of a failure's files start with.
    label: str

    def __call__(self, picture: Frame | NDArray[np.uint8], path: str | os.PathLike[str],
                 tolerance: Tolerance = Tolerance()) -> None:
        __tracebackhide__ = True
        actual = picture.color if isinstance(picture, Frame) else picture
        file = self.folder / path
        if os.environ.get("SCENECAST_UPDATE_GOLDENS") == "1":
            self._write(file, actual)
            return
        advice = "If the new picture is right, run again with SCENECAST_UPDATE_GOLDENS=1."
        if not file.exists():
            raise AssertionError(f"there is no golden image {file}\n"
                                 f"{self.save_failure(file.stem, actual=actual)}{advice}")
        expected, renderer = decode_png(file.read_bytes(), str(file))
        if comparison := compare(expected, actual, tolerance):
            return
        files = self.save_failure(file.stem, expected=expected, actual=actual,
                                  difference=comparison.difference)
        if renderer != self.renderer:
            advice = f'The golden is from "{renderer}", and this from "{self.renderer}".\n{advice}'
        raise AssertionError(f"it does not look like {file}: {comparison.summary}\n{files}{advice}")

    def save_failure(self, name: str, **pictures: NDArray[np.uint8]) -> str:
        """Returns a line for each file that it writes."""
        folder = Path(os.environ.get("SCENECAST_TEST_OUTPUT") or "scenecast-failures").absolute()
        return "".join(
            f"  {kind}: {self._write(folder / f'{self.label}-{name}-{kind}.png', pixels)}\n"
            for kind, pixels in pictures.items())

    def _write(self, file: Path, pixels: NDArray[np.uint8]) -> Path:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(encode_png(pixels, self.renderer))
        return file
