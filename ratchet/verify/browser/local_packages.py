"""Names a local package by its contents, so that no cache outlives a change to it."""

import hashlib
import json
import re
import shutil
import tarfile
import tempfile
from pathlib import Path

from ratchet import toolchain
from ratchet.errors import BadInputError
from ratchet.machine import machine
from ratchet.verify.browser import npm

_LOCAL = re.compile(r"(?:(?P<name>@?\w[\w./-]*)@)?(?:file:|(?=[./]|~/|[^:]*\.tgz$))(?P<path>.+)")
_PACKED = re.compile(r"packed:(\w+)$")
_TARBALL = re.compile(r"file:.*/packs/(\w+)/package\.tgz")


def snapshot(specs: tuple[str, ...], root: Path) -> tuple[str, ...]:
    """The same packages, with each local one as `NAME@packed:DIGEST`."""
    return tuple(
        _pack(_path(local, root), local["name"]) if (local := _LOCAL.fullmatch(spec)) else spec
        for spec in specs
    )


def paths(specs: tuple[str, ...], root: Path) -> list[Path]:
    return [_path(local, root) for local in map(_LOCAL.fullmatch, specs) if local]


def is_packed(spec: str) -> bool:
    return bool(_PACKED.search(spec))


def to_npm(spec: str) -> str:
    return _PACKED.sub(_tarball, spec)


def from_npm(version: str) -> str:
    return _TARBALL.sub(r"packed:\1", version)


def _path(local: re.Match[str], root: Path) -> Path:
    return (root / Path(local["path"]).expanduser()).resolve()


def _pack(path: Path, name: str | None) -> str:
    if not (path.is_file() or (path / "package.json").is_file()):
        raise BadInputError(f"The package {path} is no tarball, and no folder with a package.json.")
    with tempfile.TemporaryDirectory(prefix="ratchet-") as scratch:
        npm.run("pack", "--pack-destination", scratch, f"file:{path}", failure=f"pack {path}")
        (tarball,) = Path(scratch).iterdir()
        digest, name = hashlib.sha256(tarball.read_bytes()).hexdigest()[:16], name or _name(tarball)

        def fill(folder: Path) -> None:
            shutil.move(tarball, folder / "package.tgz")

        toolchain.cached_folder(f"packs/{digest}", fill)
    return f"{name}@packed:{digest}"


def _name(tarball: Path) -> str:
    with tarfile.open(tarball) as files:
        manifest = next(file for file in files if file.name.partition("/")[2] == "package.json")
        opened = files.extractfile(manifest)
        assert opened
        return str(json.load(opened)["name"])


def _tarball(packed: re.Match[str]) -> str:
    if not (file := machine().cache / "packs" / packed[1] / "package.tgz").is_file():
        raise BadInputError(
            f"{packed.string} is a local package, and {file} is missing. Copy that folder from the"
            " machine that started the job."
        )
    return f"file:{file}"
