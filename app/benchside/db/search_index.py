"""The full-text index: an entry for each line, span and item, which triggers keep up to date.

It holds nothing of its own, so it is in no backup and no model. It is dropped before migrations run and
built again after them, because SQLite loses a table's triggers when Alembic rebuilds the table.
"""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, Engine, Float, Integer, String, column, inspect, table

INDEX = "search_index"
FTS = f"{INDEX}_fts"


class Kind(StrEnum):
    LINE = "line"
    SPAN = "span"
    QUESTION = "question"


_FIELDS = (
    "kind",
    "source_id",
    "recording_id",
    "start",
    "speaker",
    "line_id",
    "layer",
    "task",
    "labels",
    "text",
)
entries = table(
    INDEX, column("id", Integer), *(column(name, Float if name == "start" else String) for name in _FIELDS)
)

# Each query gives the `_FIELDS`. An item's time may be its answer, so items come last in their recording.
_SOURCES = {
    Kind.LINE: """
        SELECT 'line', source.id, recording_id, start, coalesce(nullif(speaker_label, ''), speaker),
            NULL, NULL, NULL, NULL, text
        FROM line AS source WHERE true""",
    Kind.SPAN: """
        SELECT 'span', source.id, recording_id, start, NULL, start_line_id, layer, NULL, CAST(labels AS text),
            quote || CASE WHEN quote = '' OR note = '' THEN '' ELSE '\n' END || note
        FROM span AS source WHERE deleted_at IS NULL""",
    Kind.QUESTION: """
        SELECT 'question', source.id, recording_id, 1e12, NULL, NULL, NULL, task,
            CAST(category AS text), question
        FROM item AS source JOIN revision ON item_id = source.id WHERE number = version""",
}


class _Watched(NamedTuple):
    table: str
    kind: Kind
    key: str  # the column that holds the entry's `source_id`
    columns: str


_WATCHED = (
    _Watched("line", Kind.LINE, "id", "id, recording_id, start, speaker, speaker_label, text"),
    _Watched(
        "span",
        Kind.SPAN,
        "id",
        "id, recording_id, start, start_line_id, layer, labels, quote, note, deleted_at",
    ),
    _Watched("item", Kind.QUESTION, "id", "id, recording_id, task, version"),
    _Watched("revision", Kind.QUESTION, "item_id", "item_id, number, category, question"),
)
_EVENTS = {"INSERT": ("NEW",), "UPDATE": ("OLD", "NEW"), "DELETE": ("OLD",)}

_COLUMNS = """kind text NOT NULL, source_id text NOT NULL, recording_id text NOT NULL,
    start double precision NOT NULL, speaker text, line_id text, layer text, task text, labels text,
    text text NOT NULL"""
_INSERT = f"INSERT INTO {INDEX} ({', '.join(_FIELDS)})"
_INDEXES = (
    f"CREATE UNIQUE INDEX {INDEX}_source ON {INDEX} (source_id, kind)",
    f"CREATE INDEX {INDEX}_order ON {INDEX} (recording_id, start, kind)",
    f"CREATE INDEX {INDEX}_speaker ON {INDEX} (recording_id, speaker) WHERE speaker IS NOT NULL",
)

# These make PostgreSQL see the words that SQLite sees, whatever the database's locale. Its own parser
# would keep addresses and decimals whole, and drop whatever looks like an HTML tag.
_UNICODE_WORDS = r"""regexp_replace(
    normalize(regexp_replace(
        normalize(translate(lower($1 COLLATE "und-x-icu"), 'ςµ', 'σμ'), NFD),
        '([a-z])[\u0300-\u036f]+', '\1', 'g'), NFC),
    '[^[:alnum:]²³¹¼-¾⁰-⁹₀-₉]+', ' ', 'g')"""
_ASCII_WORDS = "regexp_replace($1, '[[:punct:]]+', ' ', 'g')"
_KNOWS_UNICODE = "SELECT getdatabaseencoding() = 'UTF8' AND to_regcollation('\"und-x-icu\"') IS NOT NULL"
_MAX_INDEXED = 100_000  # characters of one entry; PostgreSQL refuses a vector of over a megabyte


def owns(table_name: str) -> bool:
    return table_name.startswith(INDEX)


def exists(database: Engine) -> bool:
    return inspect(database).has_table(INDEX)


def create(connection: Connection) -> None:
    if connection.dialect.name == "sqlite":
        statements = _for_sqlite()
    else:
        knows_unicode = connection.exec_driver_sql(_KNOWS_UNICODE).scalar()
        statements = _for_postgresql(_UNICODE_WORDS if knows_unicode else _ASCII_WORDS)
    for statement in statements:
        connection.exec_driver_sql(statement)


def drop(connection: Connection) -> None:
    if connection.dialect.name == "sqlite":
        triggers = [f"TRIGGER IF EXISTS {_trigger(each, event)}" for each in _WATCHED for event in _EVENTS]
        parts = [*triggers, f"TABLE IF EXISTS {FTS}", f"TABLE IF EXISTS {INDEX}"]
    else:
        functions = [*(_trigger(each, event) for each in _WATCHED for event in _EVENTS), f"{INDEX}_words"]
        parts = [f"TABLE IF EXISTS {INDEX}", f"FUNCTION IF EXISTS {', '.join(functions)} CASCADE"]
    for part in parts:
        connection.exec_driver_sql(f"DROP {part}")


def purge(connection: Connection) -> None:
    """SQLite keeps the words of deleted entries until the parts of its index are merged."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"INSERT INTO {FTS} ({FTS}) VALUES ('optimize')")


def _for_sqlite() -> list[str]:
    """The entries have an integer key of their own, since VACUUM may renumber implicit rowids."""
    return [
        f"CREATE TABLE {INDEX} (id integer PRIMARY KEY, {_COLUMNS})",
        *_filling(),
        f"""CREATE VIRTUAL TABLE {FTS} USING fts5(
            text, content={INDEX}, content_rowid=id, columnsize=0,
            tokenize='unicode61 remove_diacritics 2')""",
        f"INSERT INTO {FTS} ({FTS}) VALUES ('rebuild')",
        f"""CREATE TRIGGER {FTS}_insert AFTER INSERT ON {INDEX} BEGIN
            INSERT INTO {FTS} (rowid, text) VALUES (NEW.id, NEW.text); END""",
        f"""CREATE TRIGGER {FTS}_delete AFTER DELETE ON {INDEX} BEGIN
            INSERT INTO {FTS} ({FTS}, rowid, text) VALUES ('delete', OLD.id, OLD.text); END""",
        *(
            f"{_create_trigger(each, event)} BEGIN {_refresh(each, event)} END"
            for each in _WATCHED
            for event in _EVENTS
        ),
    ]


def _for_postgresql(words: str) -> list[str]:
    """The vector is stored, since an index on an expression would work it out again for each match."""
    vector = f"to_tsvector('simple', {INDEX}_words(left(text, {_MAX_INDEXED})))"
    statements = [
        f"CREATE FUNCTION {INDEX}_words(text) RETURNS text LANGUAGE sql IMMUTABLE RETURN {words}",
        f"""CREATE TABLE {INDEX} (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, {_COLUMNS},
            words tsvector GENERATED ALWAYS AS ({vector}) STORED)""",
        *_filling(),
        f"CREATE INDEX {FTS} ON {INDEX} USING gin (words)",
        f"ANALYZE {INDEX}",
    ]
    for each in _WATCHED:
        for event in _EVENTS:
            name, body = _trigger(each, event), f"BEGIN {_refresh(each, event)} RETURN NULL; END"
            statements += [
                f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$",
                f"{_create_trigger(each, event)} EXECUTE FUNCTION {name}()",
            ]
    return statements


def _filling() -> list[str]:
    return [*(f"{_INSERT} {source}" for source in _SOURCES.values()), *_INDEXES]


def _trigger(watched: _Watched, event: str) -> str:
    return f"{INDEX}_{watched.table}_{event.lower()}"


def _create_trigger(watched: _Watched, event: str) -> str:
    when = f"UPDATE OF {watched.columns}" if event == "UPDATE" else event
    return f"CREATE TRIGGER {_trigger(watched, event)} AFTER {when} ON {watched.table} FOR EACH ROW"


def _refresh(watched: _Watched, event: str) -> str:
    """Replaces the changed row's entry with whatever its source now gives."""
    ids = ", ".join(f"{row}.{watched.key}" for row in _EVENTS[event])
    return f"""DELETE FROM {INDEX} WHERE source_id IN ({ids}) AND kind = '{watched.kind}';
        {_INSERT} {_SOURCES[watched.kind]} AND source.id IN ({ids});"""
