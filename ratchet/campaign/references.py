"""Reference folders: archived at the start, and unpacked on the worker that needs them."""

import io
import os
import zipfile
from collections.abc import Iterable
from pathlib import Path

from ratchet import toolchain
from ratchet.campaign.spec import Spec
from ratchet.errors import BadInputError
from ratchet.models.folders import Folders, is_secret
from ratchet.store import blobs
from ratchet.verify.browser import packages

MAX_FOLDER_MB = 200
_MAX_FILE_BYTES = 2 << 20


def named(paths: Iterable[str]) -> dict[str, Path]:
    """Each folder by the name that the editor knows it by."""
    found: dict[str, Path] = {}
    for path in dict.fromkeys(map(Path, paths)):
        name = "/".join(part for part in path.parts if part not in ("..", "/")) or "project"
        found[f"{name}-{len(found) + 1}" if name in found else name] = path
    return found


def archive(folder: Path, leave_out: list[Path]) -> str:
    """Store the folder's text files, except secrets, `leave_out` and links that leave it."""
    if not folder.is_dir():
        raise BadInputError(f"The reference folder {folder} does not exist. Mend `references`.")
    root, buffer, total = folder.resolve(), io.BytesIO(), 0
    barred = [path.resolve() for path in leave_out]
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for file in sorted(root.rglob("*")):
            # Not `resolve`, which raises on links that form a loop.
            name, real = file.relative_to(root), Path(os.path.realpath(file))
            if (
                "node_modules" in name.parts
                or not (real.is_relative_to(root) and real.is_file())
                or is_secret(real.relative_to(root))
                or any(real.is_relative_to(path) for path in barred)
                or real.stat().st_size > _MAX_FILE_BYTES
                or b"\0" in (data := real.read_bytes())
            ):
                continue
            if (total := total + len(data)) > MAX_FOLDER_MB << 20:
                raise BadInputError(f"{folder} holds over {MAX_FOLDER_MB} MB of text. Narrow it.")
            packed.writestr(zipfile.ZipInfo(name.as_posix()), data, zipfile.ZIP_DEFLATED, 1)
    return blobs.put(buffer.getvalue())


def folders(spec: Spec) -> Folders:
    """The configured folders, then the installed packages' own source and types."""
    roots = {name: _unpacked(blob) for name, blob in spec.references.items()}
    if spec.skill.packages:
        roots |= packages.install(spec.skill.packages).sources
    return Folders(roots)


def _unpacked(blob: str) -> Path:
    def fill(folder: Path) -> None:
        zipfile.ZipFile(io.BytesIO(blobs.get_all([blob])[blob])).extractall(folder / "files")

    return toolchain.cached_folder(f"references/{blob[:24]}", fill) / "files"
