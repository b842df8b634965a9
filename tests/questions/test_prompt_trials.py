import json
import re

import pytest

from benchside.core.settings import get_settings
from benchside.db import fetch, transaction
from benchside.db.tables import Finding, Project, Recording, Screening, TrialExchange
from benchside.formats.clip_states import StateRow
from benchside.formats.scenes import SceneRow
from benchside.prompts.catalog import PROMPTS, PromptSet
from benchside.prompts.glossary import PLACEHOLDER_MEANINGS
from benchside.questions import prompt_trials
from benchside.timeline import clip_states, entries, scenes
from tests.questions.bench import MODEL, Bench, change, finish, reply
from tests.support.contrast import add_set, load_remarks
from tests.support.world import rows
from tests.workers.scenes import films
from tests.workers.scenes.watcher import watcher

LOG = json.dumps(
    {
        "actions": [{"start": 0, "end": 9, "action": "Weighs", "conflict": ""}],
        "states": [],
        "continues": False,
    }
)


@pytest.fixture
def model(openai_server, world):
    get_settings.cache_clear()
    change(world.project, models=dict.fromkeys(("scenes", "states", "timeline", "questions"), MODEL))
    openai_server.reply = reply
    return openai_server


@pytest.fixture
def url(world):
    return f"/projects/{world.project.id}/prompts"


def marked(name):
    return [
        PromptSet().text(part.file) + ("" if part.holds_examples else "\nMARK")
        for part in PROMPTS[name].parts
    ]


def marks(request):
    return str(request.body["messages"][0]).count("MARK") + request.text.count("MARK")


def test_every_prompt_has_a_page_that_explains_its_placeholders(owner, url):
    for name, prompt in PROMPTS.items():
        assert PromptSet().version(name) in owner.get(f"{url}/{name}").text
        assert {each for part in prompt.parts for each in part.placeholders} <= set(PLACEHOLDER_MEANINGS)


def test_a_replaced_prompt_reaches_the_model_and_changes_the_version(owner, url, model, tmp_path):
    bench = Bench(tmp_path)
    owner.put(f"{url}/stage1", data={"texts": ["", "Only this:\r\n{quote}", ""]})
    bench.write(stage="stage1", limit=1)
    assert [each["role"] for each in model.requests[0].body["messages"]] == ["user"]
    assert model.requests[0].text == f"Only this:\n{bench.span('chill').quote}"
    owner.delete(f"{url}/stage1")
    bench.write(stage="stage1")
    replaced, bundled = (bench.items()[key][0].prompt_version for key in ("chill:stage1", "cloudy:stage1"))
    assert replaced != bundled == PromptSet().version("stage1", "distractors")
    assert rows(Project)[0].prompts == {}


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["", "{qoute}", ""], "has {qoute}, which nothing would fill in. Its placeholders are {field}"),
        (["{goal}", "{quote}", ""], "takes no placeholders"),
        (["", " ", ""], "cannot be empty"),
        (["", "{quote}", "[[example"], "not valid TOML"),
        (["", "{quote}", "[[example]]\ngiven = 3"], "must be [[example]] tables"),
        (["x" * 20_001, "{quote}", ""], "limit is 20,000"),
        (["{quote}"], "3 parts"),
    ],
)
def test_a_faulty_prompt_is_refused(owner, url, texts, cause):
    assert cause in owner.put(f"{url}/stage1", data={"texts": texts}).text
    assert rows(Project)[0].prompts == {}


def test_a_trial_on_a_span_shows_each_exchange_and_stores_nothing(owner, url, model, tmp_path):
    bench = Bench(tmp_path)
    form = {
        "texts": marked("distractors"),
        "recording": bench.id,
        "subject": f"{bench.span('chill').id}:stage1",
    }
    assert "About 3 calls" in owner.post(f"{url}/distractors/trials", data=form).text
    owner.post(f"{url}/distractors/trials", data=form | {"confirmed": MODEL})
    assert model.requests == []
    assert finish().state == "done"
    assert [marks(request) for request in model.requests] == [0, 2, 2]
    assert {each.title for each in rows(TrialExchange)} == {"Question", "Blind", "With the video or remark"}
    page = owner.get(f"{url}/distractors").text
    assert all(words in page for words in ("MARK", "To clear the tube."))
    assert (bench.items(), rows(Project)[0].prompts) == ({}, {})
    assert "never sent" in owner.post(f"{url}/times_small/trials", data=form).text


def test_the_builtin_models_prompts_are_listed_only_where_they_matter(owner, url, world):
    def listed():
        return set(re.findall(r"prompts/(\w+_small)\?", owner.get(f"{url}/answer").text))

    assert listed() == {"stage1_small", "stage2_small", "distractors_small", "times_small"}
    assert "prompts/stage1_small" in owner.get(f"/projects/{world.project.id}/settings").text
    change(world.project, models={"questions": MODEL})
    assert listed() == set()
    owner.put(f"{url}/distractors_small", data={"texts": marked("distractors_small")})
    assert listed() == {"distractors_small"}


@pytest.mark.parametrize(("name", "calls"), [("stage1_small", 1), ("distractors_small", 3)])
def test_the_builtin_models_prompts_can_be_tried(world, tmp_path, name, calls):
    bench = Bench(tmp_path)
    trial = prompt_trials.plan_trial(
        world.project, PROMPTS[name], marked(name), f"{bench.span('chill').id}:stage1"
    )
    with transaction() as db:
        requests = prompt_trials.requests(db, fetch(db, Recording, bench.id), trial)
    assert (len(requests), "MARK" in requests[-1].text) == (calls, True)


def test_grouping_is_tried_on_the_items_that_there_are(owner, url, model, tmp_path):
    recording = load_remarks(tmp_path / "titration")
    assert "fewer than three" in owner.get(f"{url}/contrast", params={"recording": recording.id}).text
    members = add_set(recording)
    form = {
        "texts": marked("contrast"),
        "recording": recording.id,
        "subject": f"{members[0].item.span_id}:stage1",
    }
    assert "About 1 call" in owner.post(f"{url}/contrast/trials", data=form).text
    model.reply = lambda _: '{"sets": []}'
    owner.post(f"{url}/contrast/trials", data=form | {"confirmed": MODEL})
    assert finish().state == "done"
    [request] = model.requests
    assert marks(request) == 2
    assert all(revision.answer in request.text for _, revision in members)


def test_screening_is_tried_as_a_guess_and_a_rewrite_from_it(owner, url, model, tmp_path):
    bench = Bench(tmp_path)
    bench.write(stage="stage1")
    before, subject = bench.items(), f"{bench.span('chill').id}:stage1"
    assert subject in owner.get(f"{url}/screen", params={"recording": bench.id}).text
    form = {"texts": marked("screen"), "recording": bench.id, "subject": subject}
    assert "About 2 calls" in owner.post(f"{url}/screen/trials", data=form).text
    model.reply = lambda request: reply(request) if request.schema else "Cold is likeliest. A"
    owner.post(f"{url}/screen/trials", data=form | {"confirmed": MODEL})
    assert finish().state == "done"
    assert all("MARK" in request.text for request in model.requests[-2:])
    assert "Cold is likeliest." in model.requests[-1].text
    assert (bench.items(), rows(Screening)) == (before, [])


@pytest.mark.slow
def test_the_prompts_that_lead_to_a_timeline_can_be_tried_and_replaced(owner, url, model, tmp_path):
    recording, watch = (
        films.add(films.write(tmp_path / "brine.mp4", films.shot(1, 24))),
        watcher({0: "Weighing"}),
    )
    model.reply = lambda request: LOG if "actions" in request.schema["properties"] else watch(request)
    with transaction() as db:
        scenes.replace(db, recording.id, [SceneRow("Weighing", 0, 12), SceneRow("Pouring", 12, 24)], "test")
        clip_states.replace(db, recording.id, [StateRow(0, 12, "Salt is weighed.", "Weighing")], "test")
    for name, step, calls in (("timeline", entries, 2), ("states", clip_states, 1), ("scenes", scenes, 2)):
        form = {"texts": marked(name), "recording": recording.id, "subject": "0:13", "confirmed": MODEL}
        assert "ends at 0:24" in owner.post(f"{url}/{name}/trials", data=form | {"subject": "99"}).text
        before = films.stored(step, recording)
        owner.post(f"{url}/{name}/trials", data=form)
        assert len(rows(TrialExchange, TrialExchange.job_id == finish().id)) == calls
        assert films.stored(step, recording) == before
        owner.put(f"{url}/{name}", data={"texts": marked(name)})
        assert films.run(step, recording, MODEL).state == "done"
    assert all(marks(request) >= 2 for request in model.requests)


def test_a_protocol_number_is_checked_and_the_items_are_checked_against_it(owner, world, model, tmp_path):
    Bench(tmp_path).write(stage="stage3")
    url = f"/projects/{world.project.id}/protocol/gap_seconds"
    assert "whole number from 1 to 3,600" in owner.put(url, data={"value": "nan"}).text
    owner.put(url, data={"value": "900"})
    assert rows(Finding, Finding.check == "too_close")
    owner.put(url, data={"value": ""})
    assert (rows(Finding, Finding.check == "too_close"), rows(Project)[0].protocol) == ([], {})
