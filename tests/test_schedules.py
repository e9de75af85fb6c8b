from ratchet import schedules
from ratchet.errors import TransientError
from tests.support import agents


def test_a_forge_that_is_down_stops_no_inspection(tmp_path, monkeypatch):
    def unreachable(agent):
        raise TransientError("The forge cannot be reached")

    monkeypatch.setattr(schedules.merges, "notice", unreachable)
    with agents.own_home(tmp_path / "home"):
        routine = schedules.Routine(kind="inspection", root=str(agents.example(tmp_path / "agent")))
        assert schedules.prepare(routine, "inspection").analysis
