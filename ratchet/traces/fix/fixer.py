"""The fixer: one conversation for each target, to which every rejection is added.

Each attempt runs the conversation from its start. Earlier turns come from the store, and their
tool calls rebuild the work tree, so a later attempt and a resumed one are the same thing.
"""

from ratchet.errors import UnanswerableError
from ratchet.models.client import Model
from ratchet.models.conversation import Conversation
from ratchet.store import jobs
from ratchet.templates import render
from ratchet.text import clip
from ratchet.traces import operations
from ratchet.traces.fix import gate, records
from ratchet.traces.fix.records import Attempt, Evidence, TestRun
from ratchet.traces.fix.spec import spec_of
from ratchet.traces.fix.workspace import FOLDER, Workspace
from ratchet.traces.ingest.json_text import as_text

_SHOWN = 2  # the other samples are held back, so that a patch must be general to pass


async def propose(
    job: str, found: Evidence, number: int, model_name: str | None, note: str | None
) -> Attempt:
    """`model_name` and `note` are from an operator's escalation."""
    spec = spec_of(job)
    agent, at = spec.agent(), int(jobs.get(job).created_at)
    role = spec.settings.models.editor.instead(model_name)
    model = Model(job, f"fix/{found.id}", "editor", role)
    attempt = Attempt(id=f"{found.id}/{number}", model=role.label)

    async def test(files: dict[str, bytes]) -> TestRun:
        return await gate.run_tests(job, agent.repository.commit(spec.base, files, "Trial", at))

    earlier = [records.attempts.get(job, f"{found.id}/{n}") for n in range(1, number)]
    turns = [
        _brief(job, found, note),
        *(render("traces/fix/rejected.jinja", attempt=past) for past in earlier),
    ]
    with agent.work_tree(spec.base) as root:
        space = Workspace(agent, root, test)
        system = render("traces/fix/system.jinja", folder=FOLDER, steps=agent.settings.max_steps)
        conversation = Conversation(model, system, space.tools(), agent.settings.max_steps)
        try:
            for turn in turns:
                space.submission = None
                reply = await conversation.say(turn)
        except UnanswerableError as error:
            return attempt.but(summary=f"Nothing was submitted: {error}")
    if (submitted := space.submission) is None:
        return attempt.but(summary=f"Nothing was submitted: {clip(reply.text, 600)}")
    message = render("traces/fix/commit.jinja", submitted=submitted) + "\n"
    title = message.partition("\n")[0]  # a squash merge makes it a commit subject again
    commit = agent.repository.commit(spec.base, space.files, message, at)
    diff = clip(agent.repository.diff(spec.base, commit), 200_000)
    return attempt.but(title=title, summary=submitted.summary, commit=commit, diff=diff)


def _brief(job: str, found: Evidence, note: str | None) -> str:
    spec, shown = spec_of(job), (found.reproduced or found.replays)[:_SHOWN]
    return render(
        "traces/fix/brief.jinja",
        target=found.target,
        reproduced=bool(found.reproduced),
        samples=[(operations.load(replay.operation), replay) for replay in shown],
        agent=spec.settings.agent,
        folder=f"{FOLDER}/{spec.folder}",
        note=note,
        as_text=as_text,
    )
