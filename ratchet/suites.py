"""Which files are a project's tests, by their usual names. No model may change what judges it."""

from fnmatch import fnmatch
from pathlib import PurePosixPath

_TEST_FOLDERS = {"test", "tests", "__tests__", "spec", "specs", "e2e", "testdata", "__snapshots__"}
_TEST_NAMES = ("test_*", "test.*", "tests.*", "*_test.*", "*.test.*", "*.spec.*", "*_spec.*")
_SET_UP = (
    "ratchet.toml conftest.py pytest* .pytest.ini unittest* tox.ini setup.cfg pyproject.toml"
    " noxfile.py sitecustomize* usercustomize* *.pth run_tests.* runtests.*"
    " package.json jest.config.* vitest.config.* .mocharc* makefile justfile .github .gitlab-ci.yml"
    " .circleci .ci .gitattributes .gitmodules"
)


def is_test(path: str) -> bool:
    parts = PurePosixPath(path.lower()).parts
    named = any(fnmatch(part, name) for part in parts[-1:] for name in _TEST_NAMES)
    return named or not _TEST_FOLDERS.isdisjoint(parts)


def is_test_data(path: str) -> bool:
    """In a folder named like a test, such as `test_data`. A package can be named so too."""
    return any(is_test(folder) for folder in PurePosixPath(path).parts[:-1])


def is_set_up(path: str) -> bool:
    """Whether it decides which tests run, or what a test runner loads before them."""
    parts = PurePosixPath(path.lower()).parts
    return any(fnmatch(part, name) for part in parts for name in _SET_UP.split())
