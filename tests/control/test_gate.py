import random

from benchmarks.gate import SCENARIOS, try_edit
from ratchet.control.gate import Evidence, next_step


def decide(passes, targets=("t",), neighbours=()):
    evidence, asked = Evidence.start(targets, neighbours), []
    while isinstance(step := next_step(evidence), list):
        asked += step
        evidence = evidence.add((case, side, passes(case, side)) for case, side in step)
    return step, asked


def test_a_clear_fix_is_kept_after_three_fresh_pairs():
    decision, asked = decide(lambda case, side: side == "after")
    assert (decision.keep, decision.fixed) == (True, ("t",))
    assert asked == [("t", "before"), ("t", "after")] * 3


def test_a_useless_edit_is_dropped_before_any_neighbour_is_paid_for():
    decision, asked = decide(lambda case, side: case == "n", neighbours=["n"])
    assert not decision.keep
    assert {case for case, _ in asked} == {"t"} and len(asked) <= 4


def test_one_lucky_pass_keeps_nothing():
    luck = iter([True])
    decision, _ = decide(lambda case, side: side == "after" and next(luck, False))
    assert not decision.keep


def test_an_edit_gets_no_credit_for_a_case_that_passes_without_it():
    decision, _ = decide(lambda case, side: True)
    assert not decision.keep


def test_only_the_targets_that_it_fixed_are_credited():
    decision, _ = decide(lambda case, side: side == "after" and case != "c", targets="abc")
    assert (decision.keep, decision.fixed) == (True, ("a", "b"))


def test_sampling_stops_as_soon_as_the_evidence_decides():
    decision, asked = decide(lambda case, side: side == "after", targets="abcdef")
    assert decision.keep and len(asked) == 8


def test_fixing_two_and_breaking_one_is_reverted():
    decision, _ = decide(lambda c, side: (side == "after") == (c != "n"), "ab", ["n"])
    assert (decision.keep, decision.broken) == (False, ("n",))
    assert "broke n" in decision.reason


def test_a_wide_break_is_found_without_trying_every_neighbour():
    neighbours = [f"n{number}" for number in range(300)]
    decision, asked = decide(lambda c, side: (side == "after") == (c == "t"), "t", neighbours)
    assert decision.broken and len(asked) < 100


def test_every_neighbour_is_tried_before_an_edit_is_kept():
    neighbours = [f"n{number}" for number in range(300)]
    decision, asked = decide(lambda case, side: side == "after", "t", neighbours)
    assert decision.keep and {case for case, _ in asked} == {"t", *neighbours}


def test_thousands_of_noisy_neighbours_take_few_steps():
    evidence, steps, rng = Evidence.start("t", map(str, range(5000))), 0, random.Random(0)
    while isinstance(step := next_step(evidence), list):
        results = ((c, s, s == "after" if c == "t" else rng.random() > 0.05) for c, s in step)
        evidence, steps = evidence.add(results), steps + 1
    assert step.keep and steps < 40


def test_a_neighbour_that_fails_on_both_sides_is_not_held_against_it():
    decision, _ = decide(lambda case, side: (case, side) == ("t", "after"), "t", ["n"])
    assert decision.keep


def test_inconclusive_samples_prove_nothing():
    decision, _ = decide(lambda case, side: side == "after" if case == "t" else None, "t", ["n"])
    assert not decision.keep and "inconclusive" in decision.reason


def test_error_rates_on_noisy_cases():
    def kept(name):
        scenario, rng = next(s for s in SCENARIOS if s.name == name), random.Random(0)
        return sum(try_edit(scenario, 1, rng)[0] for _ in range(200)) / 200

    assert kept("useless edit") <= 0.05
    assert kept("real fix") >= 0.9
