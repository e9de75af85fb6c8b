"""New code must not strand a running job. If a history fails here, guard the change with
`workflow.patched`."""

import gzip
from pathlib import Path

import pytest
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer

import worker
from workflows.converter import DATA_CONVERTER

HISTORIES = sorted(Path(__file__).with_name("histories").glob("*/*.json.gz"))


def test_every_workflow_has_a_history():
    names = {getattr(cls, "__temporal_workflow_definition").name for cls in worker.all_workflows()}
    assert names <= {file.name.partition("-")[0] for file in HISTORIES}


@pytest.mark.parametrize("file", HISTORIES, ids=lambda f: f"{f.parent.name}/{f.name.split('@')[0]}")
async def test_a_recorded_history_replays(file):
    workflow_id = file.name.removesuffix(".json.gz").partition("@")[2].replace("+", "/")
    history = WorkflowHistory.from_json(workflow_id, gzip.decompress(file.read_bytes()).decode())
    replayer = Replayer(
        workflows=worker.all_workflows(),
        workflow_runner=worker.RUNNER,
        data_converter=DATA_CONVERTER,
        build_id="replay",
    )

    result = await replayer.replay_workflow(history, raise_on_replay_failure=False)

    assert result.replay_failure is None
