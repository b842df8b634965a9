import csv
import html
import io
import re

import pytest
from sqlmodel import update

from benchside.db import transaction
from benchside.db.tables import AnswerKeyView, Item, ModelResponse, Recording, Run
from benchside.evaluation.leaderboard import packed_responses
from tests.support.desk import Reviewer
from tests.support.results import VIDEO, right, right_on, wrong
from tests.support.world import rows

AWKWARD = "=a_b|<i>--50%"


def links(page, part):
    return [html.unescape(each) for each in re.findall(r'(?:href|hx-get)="([^"]*)"', page) if part in each]


def test_an_empty_board_says_what_to_do(bench, owner):
    assert "No model has answered these 20 items" in owner.get(bench.url).text
    assert owner.get(f"{bench.url}/export?format=csv").status_code == 422
    assert "No item here" in owner.get(f"{bench.url}/answers").text


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("?release=x", 404),
        ("?recording=x", 404),
        ("?setting=x", 422),
        ("/answers?row=x", 404),
        ("?hard_by=x", 200),
    ],
)
def test_an_unknown_filter_gets_a_plain_answer(bench, owner, query, status):
    bench.run("m", right)
    assert owner.get(bench.url + query).status_code == status


def test_every_link_opens_and_a_cell_leads_to_prompt_and_reply(bench, owner):
    bench.run("a", lambda n, key: f"<b>Surely</b> {right_on(range(18))(n, key)})")
    bench.run("a", right_on(range(19)), VIDEO)
    bench.run("b", wrong)
    page = owner.get(bench.url).text
    assert {owner.get(each).status_code for each in links(page, bench.url)} == {200}
    listed = links(owner.get(links(page, "group=stage3")[0]).text, "/responses")
    assert (len(listed), rows(AnswerKeyView)) == (10, [])
    opened = owner.get(listed[0]).text
    assert "Answer one 0 stage3?" in opened
    assert "&lt;b&gt;Surely" in opened
    assert len(rows(AnswerKeyView)) == 1


def test_two_runs_compare_item_by_item(bench, owner):
    bench.run("a", right_on(range(14)))
    bench.run("b", right_on([0, 1, 19]))
    first, second = (row.key.id for row in bench.board().rows)
    page = owner.get(f"{bench.url}/answers", params={"row": first, "against": second, "show": "second"}).text
    assert "+55.0 points" in page
    assert re.findall(r"one \d stage\d", page) == ["one 9 stage3"]
    assert links(page, "/responses")[0].count("run=") == 2


@pytest.mark.parametrize(("ahead", "is_explained"), [(1, False), (5, True), (8, False)])
def test_an_interval_that_disagrees_with_the_verdict_is_explained(bench, owner, ahead, is_explained):
    """Each span has two items. Five differing spans can never give a p under 2 / 2**5."""
    bench.run("a", right_on(range(2 * ahead)))
    bench.run("b", right_on([]))
    first, second = (row.key.id for row in bench.board().rows)
    page = owner.get(f"{bench.url}/answers", params={"row": first, "against": second}).text
    assert ("cannot be told apart" in page, "only approximate" in page) == (ahead < 6, is_explained)


def test_what_every_model_misses_leads_to_review(bench, owner):
    for model in "ab":
        bench.run(model, right_on(range(19)))
    assert "Every model misses 1 item" in owner.get(bench.url).text
    [replies] = links(owner.get(f"{bench.url}/answers").text, "/responses")
    opened = owner.get(replies).text
    assert (opened.count("The long reason 9"), opened.count("Chosen × 2")) == (1, 1)
    [review] = links(opened, "/items/")
    assert owner.get(review).status_code == 200


def test_only_the_page_names_the_recording_and_every_caption_explains_the_filter(bench, owner):
    bench.run("m", right_on(range(15)))
    wanted = {"recording": bench.board().items.recording_ids[0], "hard_by": "m"}
    assert "at present in one that m missed" in owner.get(bench.url, params=wanted).text
    for kind in ("md", "tex", "html"):
        exported = owner.get(f"{bench.url}/export", params=wanted | {"format": kind}).text
        assert "at present in video" in exported
        assert "its gain over blind mean nothing" in exported


def test_rescoring_reads_the_raw_replies_again(bench, owner):
    bench.run("m", right)
    with transaction() as db:
        db.exec(update(ModelResponse).values(letter=None, outcome="unparsed"))
        packed_responses.refresh(db, rows(Run)[0])
    [row] = bench.board().rows
    assert "20 answers changed" in owner.post(f"{bench.url}/rescore?row={row.key.id}").text
    assert (row.overall.value, bench.board().rows[0].overall.value) == (0, 100)


def test_an_earlier_parsers_scores_are_kept_and_marked_until_they_are_rescored(bench, owner):
    def exported(kind, **filters):
        return owner.get(f"{bench.url}/export", params={"format": kind, **filters}).text

    def versions():
        lines = csv.DictReader(exported("csv").removeprefix("\ufeff").splitlines())
        return {line["model"]: line["parser_version"] for line in lines if line["rank"]}

    bench.run("old", right)
    with transaction() as db:
        db.exec(update(ModelResponse).values(letter=None, outcome="unparsed"))
        db.exec(update(Run).values(parser_version=1))
        packed_responses.refresh(db, rows(Run)[0])
    bench.run("new", right)
    assert versions() == {"old": "1", "new": "2"}
    assert [row.overall.value for row in bench.board().rows] == [100, 0]
    assert "Rescore all" in owner.get(bench.url).text
    for kind in ("md", "tex", "html"):
        assert "read by parser 1" in exported(kind).lower()
        assert "(parser 1 and 2)" in exported(kind)
    assert "parser" not in exported("md", strict=True)

    assert "20 answers changed" in owner.post(f"{bench.url}/rescore").text
    assert "0 answers changed" in owner.post(f"{bench.url}/rescore").text
    assert versions() == {"old": "2", "new": "2"}
    assert [row.overall.value for row in bench.board().rows] == [100, 100]
    assert "Rescore all" not in owner.get(bench.url).text


def test_exports_hold_the_boards_numbers_and_keep_names_as_text(bench, owner):
    bench.run(AWKWARD, right_on(range(12)))
    bench.run(AWKWARD, right, VIDEO)
    cell = bench.board().rows[0].overall
    texts = {
        each: owner.get(f"{bench.url}/export?format={each}").text for each in ("csv", "md", "tex", "html")
    }
    lines = list(csv.DictReader(io.StringIO(texts["csv"].lstrip("\ufeff"))))
    assert [lines[2][name] for name in ("model", "group", "n", "low")] == [
        f"'{AWKWARD}",
        "overall",
        "20",
        str(cell.low),
    ]
    assert float(lines[5]["over_blind"]) == 40
    interval = f"{cell.low:.1f}, {cell.high:.1f}"
    assert rf"60.0 \[{interval}\] n=20" in texts["md"]
    assert r"=a\_b\|\<i\>--50%" in texts["md"]
    assert len({line.count(" | ") for line in texts["md"].splitlines() if line.startswith("|")}) == 1
    assert interval in texts["tex"]
    assert r"=a\_b\textbar{}\textless{}i\textgreater{}-{}-50\%" in texts["tex"]
    assert texts["tex"].isascii()
    assert "&lt;i&gt;" in texts["html"]


def test_the_exported_page_stands_alone_and_holds_nothing_private(bench, owner):
    bench.run("/home/ada/tuned", right)
    with transaction() as db:
        recording = db.get(Recording, rows(Recording, Recording.name == "one")[0].id)
        recording.name = "Ada at work"
    page = owner.get(f"{bench.url}/export", params={"format": "html", "recording": recording.id}).text
    assert "tuned" in page
    assert not re.search(r"href=|src=|url\(|<script|@import", page)
    for private in ("Ada", "/home", "Owner", "long reason", "stage1?", recording.id, bench.project.id):
        assert private not in page


def test_people_have_a_score_before_any_model_has(bench, owner):
    me = Reviewer(owner, rows(Item)[0], answer_first=True)
    me.answer(max(me.card["options"], key=len))
    assert "score <strong>100.0%</strong> on 1 item" in owner.get(bench.url).text


@pytest.mark.parametrize("way", ["undo", "restore", "retype"])
def test_going_back_to_a_wording_brings_its_answers_back(bench, owner, way):
    bench.run("m", right)
    me = Reviewer(owner, rows(Item)[0])
    question = me.card["question"]
    me.edit(question=f"{question}x")
    if way == "undo":
        me.undo(me.last)
    else:
        me.send("restore", number=1) if way == "restore" else me.edit(question=question)
        me.decide("accepted")
    board = bench.board()
    assert (board.set_aside, board.rows[0].rank, board.rows[0].overall.n) == (0, 1, 20)
    assert "went back to revision 1" in me.card["panels"]
    me.edit(question="Why else?")
    assert (me.card["version"], me.card["panels"].count("?x")) == (3, 2)
