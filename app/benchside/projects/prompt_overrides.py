from collections.abc import Sequence

from sqlmodel import Session

from benchside.analysis.items import STAGES
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.db.tables import Account, JobKind, Project
from benchside.projects import activity
from benchside.projects import service as projects
from benchside.prompts.catalog import PROMPTS, Prompt, PromptSet
from benchside.prompts.questions import prompts_for

CONTRAST = "contrast"


def edited(project: Project, prompt: Prompt, texts: Sequence[str]) -> PromptSet:
    """The project's prompts, with this prompt's parts replaced by `texts`."""
    if len(texts) != len(prompt.parts):
        raise InputError(
            f"This prompt has {len(prompt.parts)} parts, but {len(texts)} were sent. Reload the page."
        )
    by_file = {part.file: text for part, text in zip(prompt.parts, texts, strict=True)}
    return PromptSet(project.prompts).with_texts(prompt, by_file)


def replace(db: Session, actor: Account, project: Project, prompt: Prompt, texts: Sequence[str]) -> None:
    project.prompts = dict(edited(project, prompt, texts).replaced)
    activity.log(db, actor, project.id, "replaced the prompt", prompt.name)


def restore(db: Session, actor: Account, project: Project, prompt: Prompt) -> None:
    project.prompts = dict(PromptSet(project.prompts).with_texts(prompt, {}).replaced)
    activity.log(db, actor, project.id, "restored the prompt", prompt.name)


def is_used(project: Project, prompt: Prompt) -> bool:
    """Whether this prompt is ever sent to the model that the project has chosen for its step."""
    model = projects.model_for(project, prompt.step)
    if prompt.name == CONTRAST or prompt.step == JobKind.SUGGEST:
        return not model.builtin
    if prompt.step == JobKind.QUESTIONS:
        return any(stages_using(prompt, model, video=video) for video in (False, model.sees_video))
    if prompt.step == JobKind.TIMELINE:
        return model.hosted
    return model.sees_video or prompt.step not in (JobKind.SCENES, JobKind.STATES)


def listed(project: Project) -> list[Prompt]:
    """The built-in model's prompts are left out, unless the project uses them or has replaced them."""
    is_replaced = PromptSet(project.prompts).is_replaced
    return [
        each
        for each in PROMPTS.values()
        if not each.name.endswith("_small") or is_used(project, each) or is_replaced(each)
    ]


def question_prompt(project: Project, stage: str) -> str:
    """The name of the prompt with which the project's model writes this stage's questions."""
    model = projects.model_for(project, JobKind.QUESTIONS)
    return prompts_for(stage, small=model.builtin, video=model.sees_video)[0]


def stages_using(prompt: Prompt, model: ModelName, *, video: bool) -> list[str]:
    return [stage for stage in STAGES if prompt.name in prompts_for(stage, small=model.builtin, video=video)]
