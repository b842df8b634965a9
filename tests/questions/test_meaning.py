"""The checks that take the sentence model."""

import json

import pytest

from benchside.core.settings import Settings, get_settings
from benchside.db.tables import Candidate, Finding
from tests.support.contrast import REMARKS, drafts_of, load_remarks, remark_reply, write
from tests.support.world import rows

pytestmark = pytest.mark.slow
TWIN = "To get all of the wall wet."


def use(monkeypatch, name):
    monkeypatch.setenv("BENCHSIDE_SENTENCE_MODEL", name)
    get_settings.cache_clear()


@pytest.fixture
def recording(model, tmp_path, monkeypatch):
    use(monkeypatch, Settings.model_fields["sentence_model"].default)
    return load_remarks(tmp_path / "titration")


def changing(**changes):
    def reply(request):
        return json.dumps(
            {name: changes.get(name, text) for name, text in json.loads(remark_reply(request)).items()}
        )

    return reply


def checks():
    return [each.check for each in rows(Finding, Finding.check.in_(["twins", "repeated"]))]


def test_a_candidate_that_means_the_answer_is_not_chosen(recording, model):
    model.reply = changing(wrong=TWIN)
    write(recording, limit=1)
    assert sorted(drafts_of(recording)[0].revision.distractors) == ["To save more gas.", "To slow the pump."]
    assert checks() == []


def test_twins_that_cannot_be_avoided_are_flagged(recording, model):
    model.reply = changing(
        first="To stop the solvent evaporating.", second="To keep the solvent from drying up.", wrong=TWIN
    )
    write(recording, limit=1)
    assert checks() == ["twins"]


def test_an_item_that_asks_the_same_in_other_words_is_flagged(recording, model):
    model.reply = changing(question="Why do they swirl the flask?")
    write(recording, limit=1)
    model.reply = changing(question="Why is the flask being swirled?", answer="To wet the entire wall.")
    write(recording, limit=1)
    model.reply = remark_reply
    write(recording, limit=1)
    assert checks() == ["repeated"]


def test_without_the_model_the_questions_are_still_written_and_the_job_says_so(
    recording, model, monkeypatch, tmp_path
):
    (tmp_path / "empty").mkdir()
    use(monkeypatch, str(tmp_path / "empty"))
    model.reply = remark_reply
    assert f"Wrote {len(REMARKS)} questions. Meaning was not checked." in write(recording).message


@pytest.mark.parametrize(
    "rival", ["So that the whole wall is not wetted.", "So that the whole stopper is wetted."]
)
def test_a_denial_or_a_close_rival_is_no_twin(recording, model, rival):
    model.reply = changing(wrong=rival)
    write(recording, limit=1)
    assert rows(Candidate, Candidate.text == rival)
    assert checks() == []
