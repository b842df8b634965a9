"""Conditions on the entries of the search index, in each database's own terms."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from sqlalchemy import ColumnElement, Function, and_, column, func, literal_column, select, table
from sqlmodel import Session

from benchside.core.search_terms import Term
from benchside.db.search_index import FTS, INDEX, entries
from benchside.db.session import on_postgresql

_fts = table(FTS, column("rowid"), column("text"))


def tune_planner(db: Session) -> None:
    """The best plan depends on how common the words are, and should stop as soon as it has enough hits."""
    if on_postgresql():
        for setting in ("plan_cache_mode = force_custom_plan", "enable_material = off"):
            db.connection().exec_driver_sql(f"SET LOCAL {setting}")


def has_all(terms: Sequence[Term]) -> ColumnElement[bool]:
    conditions = [contains(entries.c.text, term.text) for term in terms if term.is_substring]
    if indexed := [term for term in terms if not term.is_substring]:
        conditions.append(_in_postgresql(indexed) if on_postgresql() else _in_sqlite(indexed))
    return and_(*conditions)


def contains(text: ColumnElement[str], part: str) -> ColumnElement[bool]:
    """LIKE would ignore case on one database only."""
    return (func.strpos if on_postgresql() else func.instr)(text, part) > 0


def _in_sqlite(terms: Sequence[Term]) -> ColumnElement[bool]:
    """A term holds only words, so within quotation marks nothing in it is an operator.

    The plus sign makes SQLite walk the entries in the order of the results and stop when it has enough.
    It would otherwise read and sort every entry that has a common word.
    """
    query = " ".join(f'"{term.text}"{"*" * term.is_prefix}' for term in terms)
    return literal_column(f"+{INDEX}.id").in_(select(_fts.c.rowid).where(_fts.c.text.match(query)))


def _in_postgresql(terms: Sequence[Term]) -> ColumnElement[bool]:
    query = reduce(lambda first, second: first.op("&&")(second), map(_tsquery, terms))
    return literal_column(f"{INDEX}.words").bool_op("@@")(query)


def _tsquery(term: Term) -> ColumnElement[Any]:
    words: ColumnElement[str] = Function(f"{INDEX}_words", term.text)
    if term.is_prefix:
        return func.to_tsquery("simple", func.quote_literal(words).op("||")(":*"))
    return func.phraseto_tsquery("simple", words)
