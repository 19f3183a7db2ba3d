"""The folders in which a model may name files, so that one from a stranger uploads no others."""

import os
from pathlib import Path
from xml.etree import ElementTree

from . import proto
from .errors import InvalidArgument

_PACKAGE_SCHEME = "package://"
_WORKSPACE_LEVELS = 6


def _name_of_package(folder: Path) -> str:
    try:
        return ElementTree.parse(folder / "package.xml").findtext("name", "").strip()
    except (OSError, ValueError, ElementTree.ParseError):
        return ""


def _packages_in(workspace: Path) -> dict[str, Path]:
    packages: dict[str, Path] = {}
    for folder, inner, files in os.walk(workspace):
        depth = len(Path(folder).relative_to(workspace).parts)
        is_package = depth > 0 and "package.xml" in files
        if is_package:
            packages.setdefault(_name_of_package(Path(folder)), Path(folder))
        inner[:] = [] if is_package or depth > _WORKSPACE_LEVELS else [
            name for name in inner if not name.startswith(".")]
    return packages


def _find_in_any_case(place: Path, relative: Path) -> Path | None:
    """Files that were made on Windows are often named in other letter case."""
    try:
        for name in relative.parts:
            if not (place / name).exists():
                name = next(one for one in os.listdir(place) if one.lower() == name.lower())
            place /= name
        return place.resolve() if place.is_file() else None
    except (OSError, ValueError, RuntimeError, StopIteration):
        return None


class ModelRoot:
    """The model's folder, folders of textures beside that, a URDF file's package, and `wider`."""

    def __init__(self, model: Path, wider: Path | None) -> None:
        self._folder = model.parent.resolve()
        self._folders = [self._folder] + ([wider.resolve()] if wider else [])
        self._is_robot = model.suffix.lower() == ".urdf"
        self._packages = _packages_in(wider.resolve()) if wider and self._is_robot else {}
        self._package = ""
        for above in (self._folder, *self._folder.parents)[:-1] if self._is_robot else ():
            if (above / "package.xml").is_file():
                self._package = _name_of_package(above)
                self._packages[self._package] = above
                self._folders.append(above)
                break

    def _holds(self, path: Path, package: str) -> bool:
        if any(path.is_relative_to(folder) for folder in self._folders):
            return True
        parent = self._folder.parent
        if parent not in path.parents:
            return False
        sibling = path.relative_to(parent).parts[0].lower() if path.parent != parent else ""
        if "texture" in sibling or sibling in ("tex", "maps"):
            return True
        # A package with no package.xml is known by its layout. Its name alone would not do, since
        # a model could give the name of a home folder.
        return self._is_robot and (sibling in ("meshes", "mesh", "materials") or (
            is_model_name(path) and (parent.name, self._folder.name) == (package, "urdf")))

    def find(self, file: proto.ModelFile) -> Path | None:
        """None if it is missing, of which the server warns."""
        package, inside = "", ""
        paths = [Path(path) for path in file.paths]
        if file.key.startswith(_PACKAGE_SCHEME):
            package, _, inside = file.key.removeprefix(_PACKAGE_SCHEME).partition("/")
        if package and self._package not in ("", package):
            paths = [path for path in paths if package in path.parts]
        if package and package in self._packages:
            paths.insert(0, self._packages[package] / inside)
        outside = False
        for relative in paths:
            path = _find_in_any_case(self._folder, relative)
            if path and not self._holds(path, package):
                # The other paths are only guesses.
                outside = outside or relative == paths[0] or bool(package)
            # A link could give any file a name that suits.
            elif path and path.suffix.lower() == relative.suffix.lower():
                return path
        if outside and not file.may_be_embedded:
            problem = ("leads outside its folder; if you trust the model, upload it with a `root` "
                       "that holds both")
        elif file.required:
            problem = "is missing"
        else:
            return None
        raise InvalidArgument(f'it names "{file.key}", which {problem}', reason="INVALID_ASSET")


def is_model_name(path: Path) -> bool:
    return path.suffix.lower() in (".3mf", ".dae", ".fbx", ".glb", ".gltf", ".obj", ".ply", ".step",
                                   ".stl", ".stp", ".urdf", ".xacro")
