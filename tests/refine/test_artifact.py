from pathlib import Path

import pytest

from ratchet.models.role import Models
from ratchet.refine import rubric
from ratchet.refine.artifact import is_frozen
from ratchet.refine.records import Brief
from ratchet.refine.task import Task


@pytest.mark.parametrize(
    "path",
    ["test.js", "tests.py", "run_tests.sh", "spec/sum_spec.rb", "justfile", "test_data/a.json"],
)
def test_tests_are_known_by_their_usual_names(path):
    task = Task(deliverable="A sum", tests=f"run {path}")
    brief = Brief(task=task, models=Models(), root=Path(), rubric=rubric.preset("code"))
    assert is_frozen(brief, path) and not is_frozen(brief, "latest.py")
