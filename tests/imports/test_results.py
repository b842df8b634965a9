import json

import pytest

from benchside.cli.imports import import_
from benchside.core.errors import InputError
from benchside.db.tables import Item, ModelResponse, Recording, ResultsFile, Revision, Run
from tests.support.desk import Reviewer
from tests.support.results import VIDEO, Bench, add_items, import_files, right, rows_for, write_results, wrong
from tests.support.world import load, rows, save


@pytest.fixture
def bench(world, tmp_path):
    return Bench.alone_in(world, tmp_path)


def upload(owner, bench, *paths):
    files = [("files", (path.name, path.read_bytes())) for path in paths]
    return owner.post(f"/projects/{bench.project.id}/results", files=files)


def test_a_folder_brings_its_results_once(bench, tmp_path, capsys):
    folder = tmp_path / "new"
    items = [each | {"question": f"New {each['question']}"} for each in bench.items]
    save(folder / "vqa.json", items)
    write_results(folder, items, "openai:Org/m", right, ending="_temp1.0_run2")
    write_results(folder, bench.items, "m", right, VIDEO)
    save(folder / "eval_results_old copy.json", {})
    import_([folder])
    import_([folder])
    said = capsys.readouterr()
    added = "20 items, 20 answers by Org/m (blind, temperature 1, repeat 2)"
    assert said.out == f"new: added {added}.\nnew: nothing new.\n"
    assert said.err.count("Not imported") == 4
    [run] = rows(Run)
    assert (run.provider, run.job_id, run.setting, run.temperature, run.repeat) == (
        "",
        None,
        "no_video_no_text",
        1,
        2,
    )


def test_loose_files_find_their_recording_and_make_none(bench, tmp_path, capsys):
    out = tmp_path / "out"
    write_results(out / "two", add_items(tmp_path / "two", 2), "m", right)
    path = write_results(out / "one", bench.items, "m", right)
    import_([path])
    import_([out])
    assert (
        capsys.readouterr().out
        == "Results: added 20 answers by m (blind).\nResults: added 4 answers by m (blind).\n"
    )
    assert sorted(each.name for each in rows(Recording)) == ["aspirin", "one", "two"]


def test_rows_go_to_the_wording_that_they_show_and_strays_are_named(bench, owner, tmp_path):
    [edited] = rows(Item, Item.annotation_id == "s0", Item.group == "stage1")
    Reviewer(owner, edited).edit(question="Why now?")
    items = [
        *bench.items[:2],
        bench.items[2] | {"incorrect_answer1": "Light"},
        bench.items[3] | {"question": "Eh?"},
    ]
    page = upload(owner, bench, write_results(tmp_path, items, "m", right)).text
    assert "Added 2 answers by m" in page
    assert "row 3 (s1:stage1), row 4 (s1:stage3)" in page
    [first] = rows(Revision, Revision.item_id == edited.id, Revision.number == 1)
    assert len(rows(ModelResponse, ModelResponse.revision_id == first.id)) == 1


def test_a_file_with_only_what_scoring_needs_imports_and_keeps_unknown_keys(bench, tmp_path):
    bench.run("Org/Big-1.5", wrong, VIDEO)
    needed = ("key", "stage", "choices", "correct_letter", "response")
    bare = [{name: row[name] for name in needed} for row in rows_for(bench.items, right)]
    bare[4] |= {"latency": 1.5, "usage": {"prompt_token_count": 7, "thoughts_token_count": 3}}
    path = save(tmp_path / "eval_results_model_org_big_1_5.json", {"results": bare, "seed": 1})
    warnings = import_files(bench.project, path).warnings
    assert [each.removeprefix(str(path)) for each in warnings] == [
        ": “seed” is not a known key. It is kept, but not used.",
        ", results, row 5: “latency” is not a known key. It is kept, but not used.",
    ]
    row = bench.board().rows[1]
    assert (row.key.model, row.overall.value, row.pool.input_tokens, row.pool.output_tokens) == (
        "Org/Big-1.5",
        100,
        7,
        3,
    )
    [kept] = rows(ResultsFile, ResultsFile.name == path.name)
    assert (kept.extra, list(kept.row_extra.values())) == ({"seed": 1}, [{"latency": 1.5}])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows[2].pop("choices"), "row 3: “choices” is missing"),
        (lambda rows: rows[2].update(response=["A"]), "row 3: “response” should be text"),
        (lambda rows: rows[2].update(rotation=3), "row 3: “rotation” should be a whole number from 0 to 2"),
        (lambda rows: rows[0].update(rotation=0), "row 2: “rotation” is missing"),
        (lambda rows: rows.append(rows[0]), "row 21: row 1 has the same key"),
        (lambda rows: rows.insert(1, "A"), "row 2: this should be an object"),
        (lambda rows: [row.update(question="Eh?") for row in rows], "no row shows the question and options"),
        (list.clear, "has no rows"),
    ],
)
def test_one_bad_file_is_explained_and_nothing_is_stored(bench, owner, tmp_path, spoil, message):
    good, bad = (write_results(tmp_path, bench.items, "m", right, flags) for flags in ("", VIDEO))
    document = json.loads(bad.read_text())
    spoil(document["results"])
    refused = upload(owner, bench, good, save(bad, document))
    assert (refused.status_code, rows(Run)) == (422, [])
    assert refused.text.startswith(bad.name)
    assert message in refused.text


def test_it_guesses_neither_setting_nor_recording(bench, tmp_path):
    path = write_results(tmp_path, bench.items, "m", right)
    with pytest.raises(InputError, match="only a result file's name says"):
        import_([save(tmp_path / "mine.json", json.loads(path.read_text()))])
    load(save(tmp_path / "copy" / "vqa.json", bench.items))
    with pytest.raises(InputError, match="fits copy and one equally"):
        import_([path])
    import_([path], name="copy")
    assert len(rows(ModelResponse)) == 20


def test_an_upload_says_which_encoding_it_guessed(bench, owner, tmp_path):
    path = write_results(tmp_path, bench.items, "m", right)
    document = json.loads(path.read_bytes()) | {"comment": "Ça va, très bien."}
    path.write_bytes(json.dumps(document, ensure_ascii=False).encode("cp1252"))
    assert "was read as Windows-1252" in upload(owner, bench, path).text
