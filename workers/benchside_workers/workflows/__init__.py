"""One module for each kind of job. Its `run` returns the job's last message, and any step may be repeated."""

from collections.abc import Callable

from benchside.db.tables import JobKind
from benchside_workers.engine.attempt import Attempt
from benchside_workers.workflows import (
    add_track,
    check_profile,
    clip_states,
    copy_view,
    discard,
    erase,
    evaluate,
    export,
    freeze,
    generate,
    judge,
    prepare,
    quiz,
    redraw,
    regenerate,
    regroup,
    scenes,
    screen,
    suggest,
    timeline,
    transcribe,
    trial,
)

WORKFLOWS: dict[JobKind, Callable[[Attempt], str]] = {
    JobKind.PREPARE: prepare.run,
    JobKind.TRACK: add_track.run,
    JobKind.TRANSCRIBE: transcribe.run,
    JobKind.SUGGEST: suggest.run,
    JobKind.SCENES: scenes.run,
    JobKind.STATES: clip_states.run,
    JobKind.TIMELINE: timeline.run,
    JobKind.QUESTIONS: generate.run,
    JobKind.REGENERATE: regenerate.run,
    JobKind.SCREEN: screen.run,
    JobKind.REGROUP: regroup.run,
    JobKind.TRIAL: trial.run,
    JobKind.REDRAW: redraw.run,
    JobKind.FREEZE: freeze.run,
    JobKind.EXPORT: export.run,
    JobKind.QUIZ: quiz.run,
    JobKind.COPY: copy_view.run,
    JobKind.DISCARD: discard.run,
    JobKind.ERASE: erase.run,
    JobKind.EVALUATE: evaluate.run,
    JobKind.JUDGE: judge.run,
    JobKind.PROFILE_TEST: check_profile.run,
}
