import csv
import html
import re
from xml.etree import ElementTree

import pytest
from sqlmodel import update
from statsmodels.stats.proportion import proportion_confint

from benchside.db import transaction
from benchside.db.tables import Item, Label, Project, Recording, Revision
from benchside.evaluation.leaderboard import captions, exports, groupings, layout, tables
from benchside.formats.conditions import BLIND
from benchside.releases.public import neutral_name
from tests.support.contrast import add_set, load_remarks
from tests.support.evaluating import evaluate
from tests.support.latex import compiled, needs_latex
from tests.support.results import VIDEO, add_items, board_of, right, right_on, wrong
from tests.support.world import rows

SVG = "{http://www.w3.org/2000/svg}"


def label(items, category):
    with transaction() as db:
        db.exec(update(Revision).where(Revision.item_id.in_([e.id for e in items])).values(category=category))


def label_spans(spans, category):
    label(rows(Item, Item.annotation_id.in_([f"s{span}" for span in spans])), category)


def figures(cells):
    return {name: (cell.n, round(cell.value, 1)) for name, cell in cells.items()}


def csv_lines(board):
    return list(csv.DictReader(exports.as_csv(board).removeprefix("\ufeff").splitlines()))


def test_an_item_counts_under_each_of_its_labels_by_their_present_names(bench):
    label_spans(range(4), "PLAN")
    label_spans([4, 5], ["PLAN", "ASSESSMENT"])
    label_spans([6, 7], ["OLD", "ASSESSMENT"])
    label_spans([8, 9], [])
    with transaction() as db:
        db.exec(update(Label).where(Label.name == "ASSESSMENT").values(former_names=["OLD"]))
    bench.run("m", right_on(range(10)))
    board = bench.board(by="label")
    assert list(figures(board.rows[0].cells).items()) == [
        ("ASSESSMENT", (8, 25)),
        ("PLAN", (12, 83.3)),
        ("(none)", (4, 0)),
        (None, (20, 50)),
    ]
    assert "more than one label (4 here) counts under each, and once overall" in captions.method(board)
    by_stage = bench.board()
    for one, other in zip(board.rows + board.baselines, by_stage.rows + by_stage.baselines, strict=True):
        assert one.cells.get(None) == other.cells.get(None)


def test_a_columns_interval_allows_for_items_that_share_a_span(bench):
    label_spans(range(5), "KNOWLEDGE")
    bench.run("m", right)
    cell = bench.board(by="label").rows[0].cells["KNOWLEDGE"]
    assert (cell.n, cell.low) == (10, pytest.approx(100 * proportion_confint(5, 5, method="wilson")[0]))


def test_a_recordings_column_is_the_board_of_that_recording(bench, tmp_path):
    second = add_items(tmp_path / "two", 5)
    bench.run("m", right_on(range(7)))
    bench.run("m", right_on(range(3)), items=second)
    bench.run("short", right, items=second)
    full, short = bench.board(by="recording").rows
    for each in rows(Recording, Recording.name.in_(["one", "two"])):
        [alone] = (row for row in bench.board(recording=each.id).rows if row.key.model == "m")
        assert full.cells[neutral_name(each)] == alone.overall
        assert (neutral_name(each) in short.cells) == (each.name == "two")


def test_a_label_that_holds_part_of_a_contrast_set_is_marked(home, tmp_path, openai_server):
    recording = load_remarks(tmp_path / "a")
    first, second = ([each.item for each in add_set(recording)] for _ in range(2))
    with transaction() as db:
        db.exec(update(Item).values(state="accepted"))
    label(first[:1], "PLAN")
    label(second, "whole sets")
    evaluate(BLIND)
    [project] = rows(Project)
    board = board_of(project, by="label")
    assert [layout.heading(board, name).title for name in board.items.columns] == [
        "INTENT_REASONING †",
        "PLAN †",
        "whole sets",
        "Overall",
    ]
    blind = figures(board.rows[0].cells)
    assert blind["PLAN"] in {(1, 0), (1, 100)}
    assert blind["whole sets"] == figures(board.baselines[-1].cells)["whole sets"] == (3, 33.3)
    assert "A label marked † holds only part of some contrast sets" in captions.method(board)
    assert [line["part_of_a_set"] for line in csv_lines(board)[:4]] == ["True", "True", "False", ""]
    assert "†" not in captions.method(board_of(project, by="recording"))


def test_any_function_of_an_item_can_be_a_grouping(bench, monkeypatch):
    monkeypatch.setitem(groupings.GROUPINGS, "initial", lambda item: [item.recording.name[0]])
    bench.run("m", right)
    assert "Rank & Model & o & Overall" in exports.as_latex(bench.board(by="initial"))


def test_stages_have_plain_names_except_in_csv(bench, owner):
    bench.run("m", right)
    board = bench.board()
    assert "Rank & Model & Why & Inferred when & Overall" in exports.as_latex(board)
    assert "<dt>Inferred when</dt><dd>From the whole video" in owner.get(bench.url).text
    assert "| Why | Inferred when | Overall |" in exports.as_markdown(board)
    lines = csv_lines(board)
    assert [line["group"] for line in lines[:3]] == ["stage1", "stage3", "overall"]
    assert list(csv_lines(bench.board(by="label"))[0]) == [*lines[0], "grouped_by", "part_of_a_set"]
    assert owner.get(f"{bench.url}?by=colour").status_code == 422


@pytest.mark.slow
def test_many_recordings_become_rows_and_only_the_page_names_them(bench, owner, tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "PAGE_SIZE", 5)
    monkeypatch.setattr(tables, "MODELS_PER_TABLE", 1)
    for number in range(7):
        bench.run("a", right, items=add_items(tmp_path / f"private{number}", 1))
    bench.run("a", wrong)
    bench.run("b", right, VIDEO)
    first, last = (owner.get(bench.url, params={"by": "recording", "page": each}).text for each in (1, 9))
    assert re.findall(r"<bdi>private(\d)", first + last) == list("0123456")
    assert "Page 2 of 2" in last
    opened = owner.get(html.unescape(re.findall(r'href="([^"]*group=video[^"]*)"', last)[-1])).text
    assert set(re.findall(r"(\w+) \d stage\d\?", opened)) == {"private6"}
    for kind in ("csv", "md", "tex", "html", "svg"):
        text = owner.get(f"{bench.url}/export", params={"by": "recording", "format": kind}).text
        assert "private" not in text
        assert len(set(re.findall(r"video\\?_[0-9a-f]{8}", text))) == 8
    ranking, *turned = tables.of_board(bench.board(by="recording"))
    assert ranking.headings == ["Rank", "Model", "Overall"]
    assert [(each.title, len(each.rows), each.rows[-1][1].value) for each in turned[:2]] == [
        ("Blind, by recording.", 9, "41.2"),
        ("Video only, by recording.", 9, "100.0"),
    ]


@needs_latex
@pytest.mark.slow
def test_the_latex_of_many_labels_compiles_and_loses_none(bench, tmp_path):
    names = [f"L_{number}%" for number in range(300)]
    label_spans(range(10), names)
    bench.run("m", right)
    text = compiled(tmp_path, [exports.as_latex(bench.board(by="label"))])
    assert [name for name in names if text.count(name) != 2] == []
    assert "(a)runelsewhere." in text


def test_the_svg_puts_each_score_at_its_place_and_keeps_names_as_text(bench, owner):
    label_spans(range(10), "<b>&")
    bench.run("/srv/lab/a<i>", right_on(range(5)))
    response = owner.get(f"{bench.url}/export?format=svg&by=label")
    assert response.headers["content-type"] == "image/svg+xml"
    chart = ElementTree.fromstring(response.content)
    assert {"<b>&", "a<i> (run elsewhere)", "Blind"} <= {each.text for each in chart.iter(f"{SVG}text")}
    ticks = {each.text: float(each.get("x")) for each in chart.iter(f"{SVG}text") if each.get("x")}
    assert [float(each.get("cx")) for each in chart.iter(f"{SVG}circle")] == [ticks["25"], ticks["100"]] * 2


def test_columns_can_be_the_values_of_a_recordings_field(bench, owner):
    bench.run("m", right_on(range(10)))
    assert figures(bench.board(by="field:lab").rows[0].cells) == {"(none)": (20, 50), None: (20, 50)}
    with transaction() as db:
        db.exec(update(Recording).values(fields={"lab": "North_2"}))
    assert figures(bench.board(by="field:lab").rows[0].cells) == {"North_2": (20, 50), None: (20, 50)}
    page = owner.get(f"/projects/{rows(Project)[0].id}/leaderboard?by=field:lab").text
    assert re.search(r'value="field:lab" selected>By lab<', page)
    assert "North_2" in page
