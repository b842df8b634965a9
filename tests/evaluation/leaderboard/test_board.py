import pytest
from scipy.stats import binomtest
from sqlmodel import delete
from statsmodels.stats.proportion import proportion_confint

from benchside.db import transaction
from benchside.db.tables import (
    Item,
    Job,
    JobState,
    ModelResponse,
    PackedResponses,
    Recording,
    Run,
    ShortcutScoreCache,
)
from benchside.evaluation import hard_items
from benchside.evaluation import service as evaluation
from benchside.evaluation.leaderboard import answers
from benchside.formats.conditions import BLIND
from benchside.formats.eval_results import write_results
from benchside.recordings.service import Selection
from benchside.releases import service as releases
from tests.support.desk import Reviewer, colleague
from tests.support.evaluating import evaluate
from tests.support.results import VIDEO, add_items, board_of, import_files, right, right_on, wrong
from tests.support.world import rows


def standings(board):
    return [(row.key.model, row.rank, row.overall.value, row.overall.n) for row in board.rows]


def item_at(span, stage="stage1"):
    return rows(Item, Item.annotation_id == f"s{span}", Item.group == stage)[0]


def freeze(bench, hard_by=None):
    with transaction() as db:
        hard = hard_by and hard_items.subset(db, bench.project.id, hard_by)
        return releases.freeze(db, None, Selection(bench.project, rows(Recording)), hard=hard)


def test_it_ranks_within_a_setting_and_tests_neighbours_by_span(bench):
    bench.run("weak", right_on(range(4)))
    bench.run("twin", right_on(range(2, 6)))
    bench.run("strong", right_on(range(18)))
    bench.run("weak", right_on(range(16)), VIDEO)
    board = bench.board()
    assert {title: [(row.key.model, row.rank) for row in own] for title, own in board.sections.items()} == {
        "Blind": [("strong", 1), ("twin", 2), ("weak", 2)],
        "Video only": [("weak", 1)],
    }
    strong, twin, _, sighted = board.rows
    assert strong.over_next.gap.p == pytest.approx(binomtest(7, 7).pvalue)  # fourteen items, but seven spans
    assert (strong.over_next.gap.is_clear, twin.over_next.gap.is_clear) == (True, False)
    assert (sighted.over_blind.gap.value, strong.over_blind) == (pytest.approx(60), None)
    assert standings(bench.board(setting="only_video")) == [("weak", 1, 80, 20)]
    assert bench.board(setting="only_video").rows[0].over_blind == sighted.over_blind


def test_two_items_of_a_span_that_go_together_count_as_about_one(bench):
    bench.run("m", right_on(range(12)))
    cells = bench.board().rows[0].cells
    low, high = proportion_confint(6, 10, method="wilson")
    assert (cells["stage1"].n, cells["stage1"].low, cells["stage1"].high) == pytest.approx(
        (10, 100 * low, 100 * high)
    )
    assert cells[None].n == 20
    assert cells[None].low < 100 * low < 100 * high < cells[None].high


def test_it_counts_wrong_unparsed_and_failed_apart_and_ranks_only_complete_rows(bench):
    bench.run("broken", lambda n, key: [None, "No idea", "No idea", *[wrong(n, key)] * 3, *[key] * 14][n])
    bench.run("short", right, items=bench.items[:5])
    bench.run("whole", wrong)
    board = bench.board()
    assert standings(board) == [("whole", 1, 0, 20), ("short", None, 100, 5), ("broken", None, 70, 20)]
    assert board.rows[2].pool.counts == {"correct": 14, "wrong": 3, "unparsed": 2, "failed": 1, "unasked": 0}
    assert board.rows[1].pool.counts["unasked"] == 15
    assert [row.over_next for row in board.rows] == [None] * 3


def test_repeats_pool_without_narrowing_the_interval_below_one_runs(bench):
    for repeat in (1, 2, 3):
        bench.run("m", right_on(range(12)), ending=f"_temp1.0_run{repeat}")
    bench.run("m", right_on(range(12)))
    cold, pooled = bench.board().rows
    assert pooled.details == ["temperature 1", "3 repeats", "imported"]
    assert pooled.cells == cold.cells
    assert (pooled.pool.counts["correct"], pooled.pool.input_tokens, pooled.pool.output_tokens) == (
        36,
        6000,
        120,
    )
    bench.run("m", wrong, ending="_temp1.0_run4")
    assert bench.board().rows[1].overall.value == pytest.approx(45)


def test_a_later_run_replaces_an_earlier_one_only_if_it_answered_as_much(bench):
    bench.run("m", right)
    bench.run("m", wrong, items=bench.items[:5])
    bench.run("m", wrong, ending="_run1_limit5", items=bench.items[:5])
    bench.run("m", lambda n, key: wrong(n, key) if n else None)
    [row] = bench.board().rows
    assert (row.rank, row.overall.value, row.pool.left_out, row.pool.input_tokens) == (1, 100, 1, 2000)
    bench.run("m", right_on(range(10)))
    assert standings(bench.board()) == [("m", 1, 50, 20)]


def test_runs_over_other_recordings_make_up_one_row(bench, tmp_path):
    bench.run("m", right)
    second = add_items(tmp_path / "two", 5)
    assert standings(bench.board()) == [("m", None, 100, 20)]
    bench.run("m", wrong, items=second)
    assert standings(bench.board()) == [("m", 1, pytest.approx(200 / 3), 30)]
    [two] = rows(Recording, Recording.name == "two")
    assert standings(bench.board(recording=two.id)) == [("m", 1, 0, 10)]


def test_an_edit_is_announced_and_leaves_a_release_as_it_was(bench, owner):
    bench.run("m", right_on([0]))
    release, before = freeze(bench), bench.board()
    reviewer = Reviewer(owner, item_at(0))
    reviewer.edit(question="Why now?")
    assert standings(bench.board()) == [("m", 1, 0, 19)]
    assert "Answers to 1 item do not count here" in owner.get(bench.url).text
    reviewer.decide("accepted", note="It is fine.")
    assert standings(bench.board()) == [("m", None, 0, 19)]
    assert "Incomplete: 1 not asked" in owner.get(bench.url).text
    frozen = bench.board(release=release.id)
    assert (frozen.rows[0].cells, frozen.items.digest) == (before.rows[0].cells, before.items.digest)
    assert bench.board().items.digest != before.items.digest


def test_one_models_blind_misses_filter_every_row_and_it_is_marked(bench):
    bench.run("sieve", lambda n, key: "No idea" if n == 0 else right_on(range(16))(n, key))
    bench.run("sieve", right_on(set(range(20)) - {1}), ending="_temp1.0_run1")
    bench.run("other", right_on([1, 2, 3]))
    with transaction() as db:
        db.get(Item, item_at(9).id).model = "openai:other"
        hard = {
            key
            for key, value in hard_items.by_revision(db, bench.project.id, "sieve").items()
            if value == "hard"
        }
    for board in (bench.board(hard_by="sieve"), bench.board(release=freeze(bench, hard_by="sieve").id)):
        assert set(board.items.revision_ids) == hard
        assert [
            (row.overall.n, row.overall.value, row.filtered_items, row.wrote_items) for row in board.rows
        ] == [
            (5, 80, True, False),
            (5, 20, False, True),
            (5, 20, True, False),
        ]
    assert bench.board(hard_by="nobody").rows == []


def test_a_circular_row_needs_every_rotation_right_and_shows_letter_bias(bench):
    bench.run("m", lambda n, key: key if n < 5 else "A", circular=True)
    board = bench.board()
    [row] = board.rows
    assert (row.section, row.overall.value, row.overall.n) == ("Blind, under every rotation", 25, 20)
    assert (row.pool.letters.favourite, row.pool.letters.excess) == ("A", pytest.approx(50))
    assert board.baselines[-1].cells[None].value == pytest.approx(100 / 27)


def test_it_shows_people_the_best_rule_and_chance(bench, owner):
    bench.run("m", right)
    Reviewer(owner, item_at(2)).answer("The long reason 2")  # after seeing the key
    for client, span, text in [
        (owner, 0, "The long reason 0"),
        (owner, 1, "Heat"),
        (colleague(bench.project), 0, "Cold"),
    ]:
        Reviewer(client, item_at(span), answer_first=True).answer(text)
    people, rule, chance = bench.board().baselines
    assert {name: (cell.n, cell.value) for name, cell in people.cells.items()} == {
        "stage1": (2, 25),
        None: (2, 25),
    }
    assert (rule.cells[None].value, rule.hints["stage1"]) == (100, "longest text")
    assert rule.picks("stage1") == "the longest text"
    assert chance.cells["stage3"].value == pytest.approx(100 / 3)


def test_the_published_rule_applies_to_every_row_at_once(bench):
    bench.run("chatty", lambda n, key: f"The answer is {key}.\nHope that helps!")
    assert standings(bench.board()) == [("chatty", 1, 100, 20)]
    [row] = bench.board(strict=True).rows
    assert (row.pool.counts["unparsed"], row.pool.rule_differences) == (20, 20)


def test_only_what_two_models_miss_and_none_gets_is_a_possible_key_error(bench):
    bench.run("a", right_on(range(17)))
    assert not answers.missed_by_all(bench.board()).any()
    bench.run("b", lambda n, key: None if n == 18 else right_on([17])(n, key))
    assert list(answers.missed_by_all(bench.board()).nonzero()[0]) == [19]


def test_it_is_the_same_without_what_is_kept_for_speed(bench):
    bench.run("m", right_on(range(7)))
    before = bench.board()
    with transaction() as db:
        assert (db.exec(delete(PackedResponses)).rowcount, db.exec(delete(ShortcutScoreCache)).rowcount) == (
            1,
            1,
        )
    after = bench.board()
    assert (after.rows[0].cells, after.baselines) == (before.rows[0].cells, before.baselines)


def test_a_jobs_answers_appear_and_a_later_attempt_is_not_hidden_by_the_sheet(world, openai_server):
    job = evaluate(BLIND)
    [row] = board_of(world.project).rows
    assert (row.rank, row.pool.letters.chosen["A"], len(rows(PackedResponses))) == (1, 100, 1)
    with transaction() as db:
        for each in rows(ModelResponse):
            db.get(ModelResponse, each.id).letter = each.correct_letter
        db.get(Job, job.id).sqlmodel_update({"attempt": 2, "state": JobState.CANCELLED})
    assert row.overall.value < board_of(world.project).rows[0].overall.value == 100


def test_importing_a_runs_own_file_adds_nothing(world, openai_server, tmp_path):
    evaluate(BLIND)
    [run] = rows(Run)
    with transaction() as db:
        (path := tmp_path / str(evaluation.name_of(run))).write_bytes(
            write_results(*evaluation.results(db, run))
        )
    report = import_files(world.project, path)
    assert (report.added, report.warnings, len(rows(Run))) == ([], [], 1)
