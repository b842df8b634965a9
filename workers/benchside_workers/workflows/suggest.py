from collections.abc import Sequence

from dbos import DBOS

from benchside.annotation.suggestions import examples, step, store
from benchside.annotation.suggestions.store import Proposal
from benchside.core.errors import BenchsideError
from benchside.core.model_names import ModelName, public_id
from benchside.core.settings import get_settings
from benchside.core.wording import applicable, counted
from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from benchside.formats.lines import TranscriptLine
from benchside.prompts.suggestions import LabelGuide, SuggestReply
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.providers.sentences import load_sentence_model
from benchside_workers.suggesting import local
from benchside_workers.suggesting.replies import proposals_from
from benchside_workers.writing.meaning import SWITCHED_OFF

WITHOUT_MODEL = "wording rules"


@DBOS.step(name="suggest")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    model = step.SuggestOptions.of(job).model_name
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        if obstacle := step.obstacle(db, recording):
            raise BenchsideError(obstacle)
        lines, guides = examples.open_lines(db, recording.id), step.guides(db, recording.project_id)
    if not lines:
        return "The transcript has no line to suggest."
    if model.builtin:
        return _suggest_locally(attempt, recording, lines, guides)
    return _suggest_with_model(attempt, recording, lines, guides, model)


def _suggest_locally(
    attempt: Attempt, recording: Recording, lines: Sequence[TranscriptLine], guides: Sequence[LabelGuide]
) -> str:
    report, name = Reporter(attempt), get_settings().sentence_model
    is_off = name == SWITCHED_OFF
    embed = local.no_embedding if is_off else load_sentence_model(name, report).embed
    with transaction() as db:
        judged = examples.judged_lines(db, recording.project_id, [guide.name for guide in guides])
    judged = local.sample(judged)
    chances = local.probabilities(recording.id, lines, guides, judged, embed, report)
    proposals = [local.proposal(line, guides, row) for line, row in zip(lines, chances, strict=True)]
    source = WITHOUT_MODEL if is_off else public_id(name)
    made = _store(attempt, recording, source, list(filter(None, proposals)))
    learnt = f" and {counted(len(judged), 'line')} already judged" if judged else ""
    sentences = applicable(
        f"{made} from the labels’ guidelines{learnt}.",
        is_off and "The sentence model is switched off, so only the wording of each line was used.",
    )
    return " ".join(sentences)


def _suggest_with_model(
    attempt: Attempt,
    recording: Recording,
    lines: Sequence[TranscriptLine],
    guides: Sequence[LabelGuide],
    model: ModelName,
) -> str:
    with transaction() as db:
        batches = step.batches(db, recording, lines)
    caller, names = ModelCaller(attempt, str(model)), [guide.name for guide in guides]
    proposals: list[Proposal] = []
    unusable: list[int] = []

    def ask(batch: step.Batch) -> None:
        reply = caller.ask_structured(SuggestReply, f"lines:{batch.lines[0].start}", batch.request)
        proposals.extend(found := proposals_from(reply, batch.lines, names))
        unusable.append(len(reply.spans) - len(found))

    failures = caller.for_each(batches, ask, "Suggesting spans")
    failed = f"{len(failures):,} of {counted(len(batches), 'call')} failed."
    if len(failures) == len(batches):
        raise BenchsideError(f"{failed} {failures[0]}")
    made = _store(attempt, recording, public_id(model.label), proposals)
    if failures:
        raise BenchsideError(f"{failed} {made}, but none for those calls’ lines. {failures[0]}")
    left_out = f"Left out {sum(unusable):,} that overlapped, or named a line or label that does not exist."
    return " ".join(applicable(f"{made}.", any(unusable) and left_out))


def _store(attempt: Attempt, recording: Recording, source: str, proposals: Sequence[Proposal]) -> str:
    Reporter(attempt)("Saving the suggestions", None)  # a job that was cancelled meanwhile stops here
    with transaction() as db:
        made = store.replace(db, fetch(db, Recording, recording.id), source, proposals)
    return f"Suggested {counted(made, 'span')}"
