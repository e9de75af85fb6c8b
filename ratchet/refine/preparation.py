"""Gets a refinement ready: its rubric, its starting files and a matching skill."""

from ratchet.errors import BadInputError
from ratchet.knowledge.base import KnowledgeBase
from ratchet.knowledge.document import MAIN, Document
from ratchet.knowledge.terms import terms
from ratchet.models.client import Model
from ratchet.models.conversation import Conversation
from ratchet.refine import artifact
from ratchet.refine.records import Files, Materials
from ratchet.refine.rubric import Dimensions, Rubric
from ratchet.refine.task import Task
from ratchet.settings import Project
from ratchet.templates import render
from ratchet.text import read_text
from ratchet.verify import runners
from ratchet.verify.settings import Verification

_REFERENCES = 3
_LEAST_SHARED_TERMS = 2
_FILLER = set(terms("use when user users asks ask want wants need needs any from write make you"))


async def propose_rubric(model: Model, task: Task) -> Rubric:
    conversation = Conversation(model, render("refine/rubric_system.jinja"))
    proposed = await conversation.ask_for(Dimensions, render("refine/task.jinja", task=task))
    return Rubric(dimensions=proposed.dimensions)


def materials(project: Project, task: Task) -> Materials:
    start = artifact.take(task.start) if task.start else {}
    if task.start and not artifact.texts(start):
        raise BadInputError(f"{task.start} holds no text file to refine.")
    test_files: Files = {}
    for path in task.test_files:
        test_files |= artifact.take(path, under_its_name=True)
    documents, setup = {}, Verification(packages=task.packages)
    if name := project.skill_name(task.skill) if task.skill else _matching_skill(project, task):
        skill = project.settings.skills[name]
        base = KnowledgeBase.from_folder(project.root / skill.path)
        paths = [MAIN] * bool(base.main) + base.index.search(task.wording, _REFERENCES)
        documents = {path: base.documents[path].text for path in paths}
        if task.type == "page" and not task.packages:
            setup = Verification(packages=skill.packages, root=skill.root or project.root)
    return Materials(
        task=task.but(packages=runners.pin(setup).packages),
        models=project.settings.models,
        root=project.root,
        start=start,
        test_files=test_files,
        skill=name,
        documents=documents,
    )


def _matching_skill(project: Project, task: Task) -> str | None:
    """The skill whose name and description share most with the task, if they share enough."""
    wanted, shared = set(terms(task.wording)) - _FILLER, {}
    for name, skill in project.settings.skills.items():
        main = Document(MAIN, read_text(project.root / skill.path / MAIN))
        shared[name] = len(wanted.intersection(terms(f"{name} {main.field('description')}")))
    best = max(shared, key=shared.__getitem__, default=None)
    return best if best and shared[best] >= _LEAST_SHARED_TERMS else None
