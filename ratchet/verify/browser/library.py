"""Bundles what a program imports into one script, as its author's bundler would.

One bundle for the whole list gives two packages one copy of what they share, and the browser
compiles it once for all programs with that list.
"""

import hashlib
import json
import re
from functools import lru_cache
from pathlib import Path

from ratchet import toolchain
from ratchet.verify.browser import esbuild, packages

_PROBES = Path(__file__).with_name("probes")
_PACKAGE = re.compile(r"(?:@[\w.-]+/)?\w[\w.-]*")
_ASSETS = ("png", "jpg", "jpeg", "gif", "webp", "svg", "woff", "woff2", "ttf", "eot", "otf", "wasm")
_OPTIONS = (
    "--bundle",
    "--minify-whitespace",  # Names stay, because error messages quote them.
    "--legal-comments=none",
    "--define:global=globalThis",
    '--define:process.env.NODE_ENV="development"',
    *(f"--loader:.{suffix}=dataurl" for suffix in _ASSETS),
)


def has(specs: tuple[str, ...], name: str) -> bool:
    """Whether an import stays inside an installed package."""
    package = _PACKAGE.match(name)
    if not package or ".." in name or "\\" in name:
        return False
    return (packages.install(specs).folder / "node_modules" / package[0]).is_dir()


@lru_cache(maxsize=256)
def bundle(specs: tuple[str, ...], imports: tuple[str, ...]) -> Path:
    """A folder with library.js, and library.css if styles were imported. Raises BuildError."""
    installed = packages.install(specs)
    for name in imports:
        if not has(specs, name):
            available = ", ".join(installed.versions) or "none"
            raise esbuild.BuildError(f'Could not resolve "{name}". Installed: {available}')
    entry = "".join(f"import * as m{n} from {json.dumps(name)};" for n, name in enumerate(imports))
    modules = ",".join(f"{json.dumps(name)}:m{n}" for n, name in enumerate(imports))
    entry += f"__ratchet.provide({{{modules}}});"

    def fill(folder: Path) -> None:
        def build(code: str) -> None:
            outputs = (f"--outfile={folder}/library.js", f"--metafile={folder}/inputs.json")
            esbuild.run(code, *_OPTIONS, *outputs, folder=installed.folder)

        build(entry)
        inputs = "\n" + "\n".join(json.loads((folder / "inputs.json").read_bytes())["inputs"])
        (folder / "inputs.json").unlink()
        probes = [text for name, text in _probes() if f"\nnode_modules/{name}/" in inputs]
        if probes:
            for number, text in enumerate(probes):
                (folder / f"probe{number}.js").write_text(text, encoding="utf-8")
            build(
                entry
                + "".join(f'import "./bundles/{key}/probe{n}.js";' for n in range(len(probes)))
            )

    # The key is also the bundle's address, under which browsers keep it for good.
    recipe = json.dumps([installed.folder.name, esbuild.VERSION, _OPTIONS, entry, _probes()])
    key = hashlib.sha256(recipe.encode()).hexdigest()[:16]
    return toolchain.cached_folder(f"npm/{installed.folder.name}/bundles/{key}", fill)


def _probes() -> list[tuple[str, str]]:
    """Each probe's text, after the package that its first line names."""
    texts = [path.read_text(encoding="utf-8") for path in sorted(_PROBES.glob("*.js"))]
    return [(text.split()[1].rstrip(":"), text) for text in texts]
