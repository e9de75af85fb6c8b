"""Notices that a fix was merged, and then puts its traces in the regression corpus."""

import time

from ratchet.git.fate import fate
from ratchet.traces.fix import records
from ratchet.traces.fix.spec import spec_of
from ratchet.traces.replay.agent import Agent


def notice(agent: Agent) -> list[str]:
    """Look at each fix that was handed over and is not known to be merged. Returns the news."""
    news = []
    for fix in records.progress.all(agent.identity):
        if not (fix.branch and fix.commit) or fix.merged_at:
            continue
        spec = spec_of(fix.job)
        now = fate(agent.repository, spec.settings.forge, fix.branch, fix.commit, spec.base_branch)
        if now == "merged":
            found = records.evidence.get(fix.job, fix.id).reproduced
            tapes = records.recordings.get_all(fix.job, (replay.operation for replay in found))
            records.corpus.add(agent.identity, *tapes)
            merged = fix.but(status="merged", merged_at=time.time(), waiting=None)
            records.advance(agent.identity, merged)
            news.append(f"{fix.branch} was merged. The regression corpus grows by {len(tapes)}.")
        elif now == "closed" and not fix.waiting:
            why = f"{fix.branch} was closed or deleted without being merged."
            records.advance(agent.identity, fix.but(status="unfixed", waiting=why))
            news.append(why)
    return news
