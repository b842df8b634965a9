"""Reading tens of thousands of ids as one value, which is several times quicker than a row for each."""

from typing import Any

from sqlalchemy import ColumnElement, Dialect, Text, TypeDecorator, func, type_coerce


class _IdList(TypeDecorator[list[str]]):
    impl, cache_ok = Text, True

    def process_result_value(self, value: Any, dialect: Dialect) -> list[str]:
        return value.split(",") if value else []


def id_list(column: Any, *conditions: ColumnElement[bool]) -> ColumnElement[list[str]]:
    """An aggregate: the column's ids in the rows that meet the conditions, in any order and with repeats."""
    return type_coerce(func.aggregate_strings(column, ",").filter(*conditions), _IdList())
