"""Add suggestions, guidelines, votes and quizzes"""

import tomllib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _add_suggestions() -> None:
    op.create_table(
        "suggestion",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("recording_id", sa.String(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("imported", sa.Boolean(), nullable=False),
        sa.Column("score", sa.Float(), nullable=True),
        sa.Column("labels", sa.JSON(), nullable=False),
        sa.Column("start", sa.Float(), nullable=False),
        sa.Column("end", sa.Float(), nullable=False),
        sa.Column("quote", sa.String(), nullable=False),
        sa.Column("replaced_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["recording_id"], ["recording.id"], name=op.f("fk_suggestion_recording_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_suggestion")),
    )
    op.create_index(op.f("ix_suggestion_recording_id"), "suggestion", ["recording_id"])
    op.create_table(
        "dismissal",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("suggestion_id", sa.String(), nullable=False),
        sa.Column("layer", sa.String(), nullable=True),
        sa.Column("author_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["author_id"], ["account.id"], name=op.f("fk_dismissal_author_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["suggestion_id"], ["suggestion.id"], name=op.f("fk_dismissal_suggestion_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dismissal")),
    )
    op.create_index(op.f("ix_dismissal_suggestion_id"), "dismissal", ["suggestion_id"])
    op.create_index(op.f("ix_dismissal_author_id"), "dismissal", ["author_id"])
    op.add_column("span", sa.Column("suggested_by", sa.String(), nullable=True))


def _add_assignment_terms() -> None:
    for name in ("start", "end"):
        op.add_column("assignment", sa.Column(name, sa.Float(), nullable=True))
    for name, default in (("shows_suggestions", sa.true()), ("was_offered_suggestions", sa.false())):
        op.add_column("assignment", sa.Column(name, sa.Boolean(), nullable=False, server_default=default))


def _add_guidelines() -> None:
    op.add_column("label", sa.Column("description", sa.String(), nullable=False, server_default=""))
    for name in ("examples", "near_misses"):
        op.add_column("label", sa.Column(name, sa.JSON(), nullable=False, server_default="[]"))
    label = sa.table(
        "label",
        *(sa.column(name, sa.String()) for name in ("name", "definition", "description")),
        *(sa.column(name, sa.JSON()) for name in ("examples", "near_misses")),
    )
    guidelines = tomllib.loads(Path(__file__).with_name("0004_guidelines.toml").read_text("utf-8"))
    for name, fields in guidelines.items():
        is_standard = sa.and_(label.c.name == name, label.c.definition == fields["definition"])
        op.execute(label.update().where(is_standard).values(fields))


def _add_quizzes() -> None:
    def create(table: str, parents: list[str], *rest: sa.schema.SchemaItem) -> None:
        op.create_table(
            table,
            sa.Column("id", sa.String(), nullable=False),
            *(sa.Column(f"{each}_id", sa.String(), nullable=False) for each in parents),
            *rest,
            *(
                sa.ForeignKeyConstraint(
                    [f"{each}_id"], [f"{each}.id"], name=op.f(f"fk_{table}_{each}_id"), ondelete="CASCADE"
                )
                for each in parents
            ),
            sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{table}")),
        )
        for each in parents:
            op.create_index(op.f(f"ix_{table}_{each}_id"), table, [f"{each}_id"])

    create(
        "quiz",
        ["project", "release"],
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("token_hash", sa.String(), nullable=False),
        sa.Column("questions_each", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.UniqueConstraint("token_hash", name=op.f("uq_quiz_token_hash")),
    )
    create("quiz_item", ["quiz", "revision"], sa.Column("cluster", sa.String(), nullable=False))
    create(
        "participant",
        ["quiz"],
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("browser_hash", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("left_out", sa.Boolean(), nullable=False),
        sa.UniqueConstraint("browser_hash", "quiz_id", name=op.f("uq_participant_browser_hash_quiz_id")),
    )
    create(
        "quiz_answer",
        ["participant", "quiz_item"],
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("letter", sa.String(), nullable=True),
        sa.Column("correct", sa.Boolean(), nullable=False),
        sa.Column("answered_at", sa.DateTime(timezone=True), nullable=True),
    )


def _add_votes() -> None:
    op.add_column("review", sa.Column("model", sa.String(), nullable=True))
    op.add_column("project", sa.Column("reviewers_needed", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("sighting", sa.Column("opened", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("sighting", sa.Column("saw_votes", sa.Boolean(), nullable=False, server_default=sa.false()))
    columns: list[sa.Column[Any]] = [
        sa.Column("change_id", sa.String(), nullable=True),
        sa.Column("ended_by", sa.String(), nullable=True),
        sa.Column("settles", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("independent", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("completes", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("unopened", sa.Boolean(), nullable=True),
    ]
    review = sa.table("review", sa.column("id"), *(sa.column(each.name, each.type) for each in columns))
    for column in columns:
        op.add_column("review", column)
    if votes := list(_decisions_as_votes()):
        op.get_bind().execute(review.update().where(review.c.id == sa.bindparam("review_id")), votes)


def _by_item(query: str) -> dict[str, list[Any]]:
    found = defaultdict(list)
    for row in op.get_bind().execute(sa.text(query)):
        found[row.item_id].append(row)
    return found


def _decisions_as_votes() -> Iterator[dict[str, Any]]:
    """A decision stands unless it was undone or overturned, or its item has been revised since."""
    all_steps = _by_item("SELECT * FROM step ORDER BY number")
    sightings = _by_item("SELECT * FROM sighting")
    all_reviews = _by_item(
        "SELECT review.*, item_id, number, version, state, recording_id, contrast_set FROM review "
        "JOIN revision ON revision.id = revision_id JOIN item ON item.id = item_id "
        "WHERE NOT is_undo ORDER BY review.created_at"
    )
    step_of, decided_together = {}, defaultdict(set)
    for item_id, reviews in all_reviews.items():
        steps = all_steps[item_id]
        for review in reviews:
            if count := bisect_right(steps, review.created_at, key=lambda step: step.created_at):
                step = step_of[review.id] = steps[count - 1]
                decided_together[step.change_id].add((review.recording_id, review.contrast_set or item_id))
    for item_id, reviews in all_reviews.items():
        made = {step_of[each.id].id: each for each in reviews if each.id in step_of}
        for place, review in enumerate(reviews):
            step = step_of.get(review.id)
            undone, by_a_swap = bool(step and not step.stands), bool(step and _revises(step))
            later = all_steps[item_id][step.number + 1 if step else 0 :]
            ends = [each.change_id for each in later if _ends(each, made.get(each.id), review)]
            holds = not undone and (review.number, review.decision) == (review.version, review.state)
            earlier = {each.account_id for each in reviews[:place] if each.number == review.number}
            opened = any(
                each.account_id == review.account_id and each.created_at <= review.created_at
                for each in sightings[item_id]
            )
            # A bulk decision on one item left the same rows as a decision on that item alone.
            in_bulk = step and len(decided_together[step.change_id]) > 1 and review.account_id
            is_vote = review.decision != "draft" and not undone and not by_a_swap
            yield {
                "review_id": review.id,
                "change_id": step and step.change_id,
                "ended_by": ends[0] if ends and not undone else None if holds else "earlier",
                "settles": by_a_swap,
                "independent": is_vote and earlier <= {review.account_id},
                "unopened": False if opened else True if in_bulk else None,
            }


def _revises(step: Any) -> bool:
    return bool(step.version != step.version_before)


def _ends(step: Any, made: Any, review: Any) -> bool:
    replaces = made and (made.decision != review.decision or made.account_id == review.account_id)
    return bool(step.stands and (_revises(step) or replaces))


def _add_practice() -> None:
    op.create_table(
        "practice_round",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("recording_id", sa.String(), nullable=False),
        sa.Column("start", sa.Float(), nullable=False),
        sa.Column("end", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(
            ["recording_id"],
            ["recording.id"],
            name=op.f("fk_practice_round_recording_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_practice_round")),
    )
    op.create_index(op.f("ix_practice_round_recording_id"), "practice_round", ["recording_id"])
    parents = ("practice_round", "account")
    op.create_table(
        "practice_attempt",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        *(sa.Column(f"{name}_id", sa.String(), nullable=False) for name in parents),
        sa.Column("spans", sa.JSON(), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        *(
            sa.ForeignKeyConstraint(
                [f"{name}_id"],
                [f"{name}.id"],
                name=op.f(f"fk_practice_attempt_{name}_id"),
                ondelete="CASCADE",
            )
            for name in parents
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_practice_attempt")),
    )
    for name in parents:
        op.create_index(op.f(f"ix_practice_attempt_{name}_id"), "practice_attempt", [f"{name}_id"])


def upgrade() -> None:
    _add_suggestions()
    _add_assignment_terms()
    _add_guidelines()
    _add_practice()
    _add_votes()
    _add_quizzes()
