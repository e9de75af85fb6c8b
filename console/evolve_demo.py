"""The example agent's whole way, from traces to merged fixes."""

import pygit2
from pygit2.enums import ResetMode

from console import analysis, demos, fixes
from console.example_agent import EXAMPLE, traffic
from console.output import Output
from ratchet import settings
from ratchet.traces.fix import merges, records
from ratchet.traces.replay.agent import Agent


def run(model: str | None, output: Output) -> int:
    folder = demos.scratch_repository(EXAMPLE)
    project = settings.load(folder, {"model": model or demos.choose_model(output)})
    agent = Agent.of(project)
    fixes.check(project)
    output.say("1. Traces", "bold")
    before = traffic(folder, output)
    output.say("2. Inspection and behaviours", "bold")
    for workflow in ("Inspection", "Behaviours"):
        analysis.run(workflow, project, output)
    output.say("3. Fixes, each through the gate", "bold")
    job = fixes.run(project, (), False, output)
    proven = [fix for fix in records.progress.all(agent.identity) if fix.commit and not fix.draft]
    after = before
    if proven:
        output.say("4. Review. Ratchet never merges; here the demo plays the reviewer.", "bold")
        output.diff(records.attempts.all(job.id, f"{proven[0].id}/")[-1].diff)
        output.say(f"Its pull request: {proven[0].file}")
        for fix in proven:
            _merge(agent.repository.git, fix)
        for news in merges.notice(agent):
            output.say(news)
        output.say("5. The same questions again", "bold")
        after = traffic(folder, output)
    every = records.progress.all(agent.identity)
    first = next((fix for fix in every if fix.status == "merged"), None)
    output.row(
        {
            "repo": folder,
            "branch": first and first.branch,
            "fix_status": first.status if first else "unfixed",
            "fixes": [fixes.row_of(fix) for fix in every],
            "failed_before": before.count(False),
            "failed_after": after.count(False),
            "corpus": records.corpus.count(agent.identity),
            "model": project.settings.models.editor.model,
            "cost_usd": job.cost_usd,
        },
        f"The repository is {folder}. The fixer was {project.settings.models.editor.label}."
        " `ratchet serve` shows all of it.",
    )
    return int(first is None)


def _merge(git: pygit2.Repository, fix: records.Progress) -> None:
    """Only ever in the demo's own scratch repository. A branch that conflicts stays open."""
    parents = [str(git.head.target), str(fix.commit)]
    if not (merged := git.merge_commits(parents[0], parents[1])).conflicts:
        author, message = demos.AUTHOR, f"Merge {fix.branch}\n"
        commit = git.create_commit(None, author, author, message, merged.write_tree(git), parents)
        git.reset(commit, ResetMode.HARD)
