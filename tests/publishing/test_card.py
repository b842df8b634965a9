"""The published card and croissant.json, of a release whose videos need not be real."""

import json
import re
import shutil
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import pytest
from huggingface_hub import DatasetCard
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from benchside.core.paths import MediaFolder
from benchside.core.times import Period
from benchside.core.versions import version_of
from benchside.db import engine, fetch, transaction
from benchside.db.migrations import open_home
from benchside.db.tables import Item, Release
from benchside.formats import markdown
from benchside.formats.hub import COLUMNS, HubRow
from benchside.prompts.view import View
from benchside.publishing import card, card_entries
from benchside.publishing.rows import HubDataset, PublishedVideo
from benchside.recordings.service import select_named
from benchside.releases import service as releases
from tests.support.desk import Reviewer, add_item
from tests.support.published import write_guessable
from tests.support.studio import Studio
from tests.support.world import assign, colleague, load, rows

ROW = HubRow("q_1", "stage1", "Why?", ["x", "y", "z"], "B", "Why?", "clips/c.mp4", [1.0], "video_1", None, [])
TIMED_ROW = replace(ROW, id="q_2", stage="stage2", video="videos/video_2.mp4", recording="video_2")
OPEN = HubDataset({"test": [ROW, TIMED_ROW]}, [], "Q: {question}\n{choices_block}\n")
HIDDEN = replace(OPEN, rows={"test": [replace(TIMED_ROW, answer=None)], "dev": [ROW]})
MARKUP = '--- # [a](http://b) <script>c</script> `d` *e* __f__ | $g$ ~~h~~ &amp; \\ "i": {{ j }}'


def freeze():
    with transaction() as db:
        return releases.freeze(db, None, select_named(db, "default", None))


def published(release, dataset=OPEN, **changes):
    with transaction() as db:
        stored = fetch(db, Release, release.id).sqlmodel_update(changes)
        files = card.files(db, stored, dataset)
    return files["README.md"].decode(), json.loads(files["croissant.json"])


def section(readme, title):
    return re.search(rf"^#+ {title}\n(.*?)(?=^#+ |\Z)", readme, re.M | re.S)[1].strip()


def put(client, release, name, text, seen=""):
    sent = {"text": text, "version": version_of(seen)}
    return client.put(f"/releases/{release.id}/card/{name}", data=sent)


def entries():
    return {each.name: each.card_entries for each in rows(Release)}


@pytest.fixture
def release(world):
    return freeze()


def test_an_unfilled_card_explains_the_task_and_invents_nothing(release):
    readme, croissant = published(release)
    front = DatasetCard(readme).data.to_dict()
    assert front["configs"][0]["data_files"] == [{"split": "test", "path": "data/test.parquet"}]
    assert [each["name"] for each in front["dataset_info"]["features"]] == [each.name for each in COLUMNS]
    assert "license" not in front
    assert not {"license", "creator", "citeAs", "url"} & set(croissant)
    assert re.findall(
        r"^\| ([\w ]+) \| (stage\d) \| [^|]+ \| ([^|]+) \|", section(readme, "The task"), re.M
    ) == [
        ("Why", "stage1", "A short clip"),
        ("Prepared when", "stage2", "The whole recording"),
    ]
    assert OPEN.template in readme
    assert "have not stated a licence" in readme
    assert "Nobody is known to have reviewed 3 of the release's 3 items" in readme
    assert not re.search("Citation|aspirin|Owner", readme + json.dumps(croissant))
    parquet = croissant["distribution"][0]
    assert parquet["sha256"] == sha256(OPEN.files()[parquet["contentUrl"]]).hexdigest()


def test_clips_beside_timed_items_are_a_known_limit(release):
    with_clips = replace(
        OPEN,
        videos=[PublishedVideo(View.plain(MediaFolder.of("r")), 0, 60, clips={ROW.video: Period(0, 30)})],
    )
    assert "one row at a time" in section(published(release, with_clips)[0], "Known limits")
    assert "one row at a time" not in section(published(release)[0], "Known limits")


def test_review_and_agreement_stay_as_they_were_at_freezing_and_name_nobody(world, owner, browser_of):
    for name, length in (("Annika", 5), ("Bodo", 13)):
        assign(world.recording, person := colleague(name, world.project, "annotator"))
        if name == "Annika":
            assign(world.recording, world.owner)
        studio = Studio(browser_of(person), world.recording)
        studio.send(spans=[studio.new_span((0, 0), (0, length))]).raise_for_status()
        studio.client.put(f"{studio.url}/done").raise_for_status()
    Reviewer(owner, add_item(world.recording, "Why stir?")).decide("accepted").raise_for_status()
    rejected = Reviewer(owner, add_item(world.recording, "Why pour?"))
    rejected.decide("rejected", reason="unseen", note="Ask Annika").raise_for_status()
    release = freeze()
    rejected.undo(rejected.last).raise_for_status()
    readme, _ = published(release)
    assert "| All | 5 | 3 | 0 | 2 | 1 | 4 | 4 |" in section(readme, "Review")
    assert "| The video does not show it | 1 |" in readme
    # Of 29 words, both labelled one and only Bodo two more: κ = 1 - 29 * 2 / (841 - 1 * 3 - 28 * 26).
    assert "| All | 0.47 | 0.47 | 0.00 | 2 |" in section(readme, "Agreement")
    assert "Annotators often disagreed on the labels (α = 0.47)" in section(readme, "Known limits")
    assert not re.search("Annika|Bodo", readme)


def test_with_hidden_answers_no_shortcut_or_failed_check_is_named(world, tmp_path):
    load(write_guessable(tmp_path / "wide"))
    release = freeze()
    assert "the widest time: 98.4" in published(release)[0]
    readme, croissant = published(release, HIDDEN)
    assert not re.search("widest|narrowest|Unequal widths", readme + json.dumps(croissant))
    assert "| Prepared when | 33.3 | 98.4 |" in section(readme, "Audit")
    assert "can be guessed without the video (Prepared when)" in section(readme, "Known limits")
    assert "| test | 1 | 1 | Hidden |\n| dev | 1 | 1 | Included |" in readme
    assert "score.py" in readme
    assert "score.py" not in published(release, replace(HIDDEN, rows={"test": HIDDEN.rows["test"]}))[0]


def test_a_local_model_is_named_without_its_folders(world):
    with transaction() as db:
        for item in rows(Item):
            db.add(item.sqlmodel_update({"model": "builtin:/home/annika/tiny"}))
    release = freeze()
    assert "annika" not in release.card
    older = release.card.replace("builtin:tiny", "builtin:/home/annika/tiny")
    readme, _ = published(release, card=older)
    assert ("annika" in readme, readme.count("| builtin:tiny |")) == (False, 3)


@pytest.mark.parametrize("dataset", [OPEN, HIDDEN], ids=["open", "hidden"])
def test_a_release_of_the_first_version_says_what_it_lacks(home, database_url, dataset):
    if database_url:
        pytest.skip("a home's own database is SQLite")
    engine().dispose()
    shutil.rmtree(home)
    shutil.unpack_archive(Path(__file__).parents[1] / "released" / "0.1.0" / "home.zip", home)
    open_home()
    readme, _ = published(rows(Release)[0], dataset)
    for title in ("Review", "Agreement", "Meaning"):
        assert section(readme, title).endswith("did not record this.")
    stage = "stage2" if dataset is OPEN else "Prepared when"  # a frozen card keeps its words
    assert f"| {stage} | 33.3 |" in section(readme, "Audit")
    assert "No independent model has tried" in section(readme, "Known limits")


def test_typed_text_stays_text_in_every_format(release):
    citation = f"@misc{{a,\n```\n# {MARKUP}\n}}"
    typed = dict.fromkeys(("title", "summary", "authors", "terms", "ethics", "limits"), MARKUP)
    readme, croissant = published(release, card_entries=typed | {"licence": "other", "citation": citation})
    parsed = DatasetCard(readme)
    assert (parsed.data.pretty_name, parsed.data.license) == (MARKUP, "other")
    page = html.fromstring(markdown.as_html(parsed.text))
    texts = [each.text.removeprefix("Authors: ") for each in page.xpath("//h1|//p|//li")]
    assert texts.count(MARKUP) == len(typed)
    assert page.xpath("//pre/code")[-1].text == f"{citation}\n"
    assert [croissant[key] for key in ("name", "license", "citeAs")] == [MARKUP, MARKUP, citation]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("a1 .)-+=_*`[]<>|#&!~\\:", min_size=1, max_size=8).filter(str.strip))
def test_escaped_text_is_one_plain_paragraph(text):
    paragraph = html.fromstring(markdown.as_html(markdown.escape(text)))
    assert (paragraph.tag, len(paragraph), paragraph.text) == ("p", 0, " ".join(text.split()))


def test_two_owners_keep_each_others_fields_and_a_clash_is_refused(release, world, owner, browser_of):
    other = browser_of(colleague("Second", world.project, "owner"))
    for _ in range(2):
        put(owner, release, "title", "Mine").raise_for_status()
    put(other, release, "summary", "One\r\nTwo").raise_for_status()
    assert put(other, release, "title", "Theirs").status_code == 409
    assert entries() == {"v1": {"title": "Mine", "summary": "One\nTwo"}}
    put(other, release, "title", "Theirs", seen="Mine").raise_for_status()
    put(owner, freeze(), "title", "Later", seen="Theirs").raise_for_status()
    assert entries() == {
        "v1": {"title": "Theirs", "summary": "One\nTwo"},
        "v2": {"title": "Later", "summary": "One\nTwo"},
    }


def test_a_bad_entry_is_refused_with_its_cause(release, owner):
    for name, text, cause in (
        ("homepage", "example.org", "begins with https://"),
        ("homepage", "https://example.org/> <b>", "no spaces"),
        ("licence", "mine", "Choose a licence"),
        ("title", "x" * 301, "the limit is 300"),
        ("colour", "red", "no field called"),
    ):
        response = put(owner, release, name, text)
        assert (response.is_client_error, cause in response.text) == (True, True), name
    assert entries() == {"v1": {}}


def test_what_is_missing_is_listed(release):
    assert "a licence" in card_entries.missing(release)
    release.card_entries = dict.fromkeys(("title", "summary", "authors", "ethics"), "x") | {
        "licence": "other"
    }
    assert card_entries.warning(release) == "The card still lacks a citation and the terms of its licence."
    release.card_entries |= {"citation": "x", "licence": "cc-by-4.0"}
    assert (card_entries.missing(release), card_entries.warning(release)) == ([], "")
