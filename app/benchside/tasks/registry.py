from benchside.core.errors import InputError
from benchside.tasks.base import Benchmark, Task
from benchside.tasks.cvrr import Cvrr
from benchside.tasks.hub import HiddenHubTask, HubTask
from benchside.tasks.method import ChoiceTask, OpenTask
from benchside.tasks.perceptioncomp import PerceptionComp
from benchside.tasks.spacewalk.questions import QuestionAnswering
from benchside.tasks.spacewalk.retrieval import Retrieval
from benchside.tasks.spacewalk.steps import StepRecognition

BENCHMARKS: tuple[Benchmark, ...] = (
    PerceptionComp(),
    Cvrr(),
    StepRecognition(),
    Retrieval(),
    QuestionAnswering(),
)
TASKS: dict[str, Task] = {
    each.name: each for each in (ChoiceTask(), OpenTask(), *BENCHMARKS, HubTask(), HiddenHubTask())
}
UNANSWERED_TASKS = [name for name, each in TASKS.items() if not each.has_answers]


def task_named(name: str) -> Task:
    if name.lower() not in TASKS:
        raise InputError(f"There is no task called “{name}”. Choose from {', '.join(TASKS)}.")
    return TASKS[name.lower()]
