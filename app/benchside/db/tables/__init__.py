"""Every table, in a module for each subject. Importing them together lets their foreign keys resolve."""

from benchside.db.tables.accounts import Account, ApiToken, FailedSignIn, Invitation, SignIn
from benchside.db.tables.activity import Activity
from benchside.db.tables.assignments import Assignment
from benchside.db.tables.base import new_id, now
from benchside.db.tables.edits import AppliedEdit
from benchside.db.tables.evaluation import Judgement, ModelResponse, Run
from benchside.db.tables.exclusions import Exclusion
from benchside.db.tables.jobs import (
    DEFAULT_IN_FLIGHT,
    EVALUATION_KINDS,
    UNFINISHED,
    Budget,
    CallSlot,
    CopyKind,
    HostedCopy,
    Job,
    JobKind,
    JobState,
    ModelCall,
    ModelLimits,
    Usage,
)
from benchside.db.tables.leaderboard import PackedResponses, ResultsFile, ShortcutScoreCache
from benchside.db.tables.practice import PracticeAttempt, PracticeRound
from benchside.db.tables.projects import HUES, DistractorMode, Label, Membership, Project, Role
from benchside.db.tables.questions import (
    IS_CURRENT,
    Candidate,
    CandidateSource,
    Finding,
    GenerationFailure,
    Item,
    ItemState,
    Revision,
    Screening,
    ScreeningTest,
    TrialExchange,
)
from benchside.db.tables.quizzes import Participant, Quiz, QuizAnswer, QuizItem
from benchside.db.tables.recordings import (
    GoalDocument,
    MediaFile,
    Recording,
    Track,
    TrackAlignment,
    TrackFile,
)
from benchside.db.tables.releases import Release, ReleasedRecording, ReleasedRevision
from benchside.db.tables.review import (
    IS_STANDING,
    REJECTION_REASONS,
    VOTER,
    AnswerKeyView,
    Comment,
    HumanAnswer,
    RejectionReason,
    Review,
    ReviewStep,
)
from benchside.db.tables.spans import HIGHLIGHT, IS_AGREED, IS_AGREED_SPEECH, PASSAGE, Span, SpanOrigin
from benchside.db.tables.suggestions import Dismissal, Suggestion
from benchside.db.tables.timeline import ClipState, Scene, TimedRow, TimelineEntry
from benchside.db.tables.transcripts import Line
