"""Runs npm, without any package's scripts."""

import os
import subprocess
from pathlib import Path

from ratchet import toolchain
from ratchet.errors import BadInputError
from ratchet.text import clip

_NO_SCRIPTS = ("--ignore-scripts", "--script-shell=true")  # npm 10 runs `prepare` regardless
_QUIET = ("--no-audit", "--no-fund", "--loglevel=error")


def run(*words: str | Path, failure: str) -> None:
    path = f"{toolchain.require('node').parent}{os.pathsep}{os.environ.get('PATH', '')}"
    done = subprocess.run(
        [toolchain.require("npm"), *_NO_SCRIPTS, *_QUIET, *words],
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise BadInputError(f"npm could not {failure}.\n{clip(done.stderr.strip(), 600)}")
