"""Installs npm packages once, without their scripts."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ratchet import toolchain
from ratchet.errors import BadInputError
from ratchet.machine import machine
from ratchet.text import clip

_LOCAL = re.compile(r"(?:(?P<name>@?\w[\w./-]*)@)?(?:file:|(?=[./]|~/|[^:]*\.tgz$))(?P<path>.+)")
_PACKED = re.compile(r"packed:(\w+)$")
_TARBALL = re.compile(r"file:.*/packs/(\w+)/package\.tgz")
_SIBLINGS = "For a `workspace:` dependency, give `pnpm pack`'s tarball and list the dependency too"


@dataclass(frozen=True)
class Installed:
    folder: Path
    versions: dict[str, str]

    @property
    def pinned(self) -> tuple[str, ...]:
        return tuple(f"{name}@{version}" for name, version in self.versions.items())

    @property
    def sources(self) -> dict[str, Path]:
        """Each published package's folder, by its name. A local one may hold the cases."""
        published = (name for name, version in self.versions.items() if not _PACKED.match(version))
        return {name: self.folder / "node_modules" / name for name in published}


def snapshot(specs: tuple[str, ...], root: Path) -> tuple[str, ...]:
    """A local package is named by its contents, so that no cache outlives a change to it."""
    return tuple(
        _pack(_path(local, root), local["name"]) if local else spec
        for spec in specs
        for local in [_LOCAL.fullmatch(spec)]
    )


def local_paths(specs: tuple[str, ...], root: Path) -> list[Path]:
    return [_path(local, root) for local in map(_LOCAL.fullmatch, specs) if local]


@cache
def install(specs: tuple[str, ...]) -> Installed:
    def fill(folder: Path) -> None:
        (folder / "package.json").write_text('{"dependencies": {}}')
        if specs:
            remedy = (
                _SIBLINGS if any(map(_PACKED.search, specs)) else "Check the names and versions"
            )
            _npm(
                *("install", "--save", "--save-exact", "--include=optional", "--prefix", folder),
                *("--", *(_PACKED.sub(_tarball, spec) for spec in specs)),
                failure=f"install {', '.join(specs)}. {remedy}",
            )

    key = hashlib.sha256("\n".join(sorted(specs)).encode()).hexdigest()[:16]
    folder = toolchain.cached_folder(f"npm/{key}", fill)
    listed = json.loads((folder / "package.json").read_bytes()).get("dependencies", {})
    return Installed(folder, {name: _TARBALL.sub(r"packed:\1", v) for name, v in listed.items()})


def _path(local: re.Match[str], root: Path) -> Path:
    return (root / Path(local["path"]).expanduser()).resolve()


def _pack(path: Path, name: str | None) -> str:
    if not (path.is_file() or (path / "package.json").is_file()):
        raise BadInputError(f"The package {path} is no tarball, and no folder with a package.json.")
    with tempfile.TemporaryDirectory(prefix="ratchet-") as scratch:
        _npm("pack", "--pack-destination", scratch, f"file:{path}", failure=f"pack {path}")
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


def _npm(*words: str | Path, failure: str) -> None:
    no_scripts = ("--ignore-scripts", "--script-shell=true")  # npm 10 runs `prepare` regardless
    options = (*no_scripts, "--no-audit", "--no-fund", "--loglevel=error")
    path = f"{toolchain.require('node').parent}{os.pathsep}{os.environ.get('PATH', '')}"
    done = subprocess.run(
        [toolchain.require("npm"), *options, *words],
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise BadInputError(f"npm could not {failure}.\n{clip(done.stderr.strip(), 600)}")
