"""Every table, gathered so that foreign keys resolve and Alembic sees them all."""

from sqlmodel import SQLModel

import benchside.accounts.models
import benchside.activity.models
import benchside.assignments.models
import benchside.evaluation.models
import benchside.jobs.models
import benchside.leaderboard.models
import benchside.projects.models
import benchside.questions.models
import benchside.recordings.models
import benchside.releases.models
import benchside.review.models
import benchside.spans.models
import benchside.studio.models
import benchside.timeline.models
import benchside.transcripts.models  # noqa: F401

metadata = SQLModel.metadata
