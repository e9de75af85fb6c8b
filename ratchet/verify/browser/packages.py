"""Installs npm packages once."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ratchet import toolchain
from ratchet.verify.browser import local_packages, npm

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
        published = (n for n, v in self.versions.items() if not local_packages.is_packed(v))
        return {name: self.folder / "node_modules" / name for name in published}


@cache
def install(specs: tuple[str, ...]) -> Installed:
    def fill(folder: Path) -> None:
        (folder / "package.json").write_text('{"dependencies": {}}')
        if specs:
            _npm_install(specs, folder)

    key = hashlib.sha256("\n".join(sorted(specs)).encode()).hexdigest()[:16]
    folder = toolchain.cached_folder(f"npm/{key}", fill)
    listed = json.loads((folder / "package.json").read_bytes()).get("dependencies", {})
    return Installed(folder, {name: local_packages.from_npm(v) for name, v in listed.items()})


def _npm_install(specs: tuple[str, ...], folder: Path) -> None:
    has_local = any(map(local_packages.is_packed, specs))
    remedy = _SIBLINGS if has_local else "Check the names and versions"
    options = ("--save", "--save-exact", "--include=optional", "--prefix", folder)
    wanted = map(local_packages.to_npm, specs)
    npm.run("install", *options, "--", *wanted, failure=f"install {', '.join(specs)}. {remedy}")
