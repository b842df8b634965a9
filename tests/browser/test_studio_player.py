import pytest
from playwright.sync_api import expect

from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from tests.support.pointer import drag, painted
from tests.support.processes import benchside
from tests.support.studio_page import (
    click_word,
    open_studio,
    press,
    ready,
    save,
    saved,
    serious_findings,
    spans_made,
)
from tests.support.world import rows
from tests.support.world import save as save_json
from tests.workers.media.samples import make

SILENCE = ["-f", "lavfi", "-i", "anullsrc=r=8000:cl=mono:d=400"]


def film(folder, name):
    """Forty lines of two seconds, ten seconds apart."""
    lines = [{"id": n, "start": 10 * n, "end": 10 * n + 2, "text": f"Line {n} is here."} for n in range(40)]
    transcript = save_json(folder / f"{name}_transcript.json", lines)
    benchside("import", make(folder / f"{name}.wav", "", SILENCE), transcript)
    return rows(Recording, Recording.name == name)[0]


def time_of(page, video="#video"):
    return page.locator(video).evaluate("video => video.currentTime")


def until(page, condition):
    page.locator("#video").evaluate(f"""(video) => new Promise((done, fail) => {{
      setInterval(() => ({condition}) && done(), 10);
      setTimeout(fail, 30000);
    }})""")


@pytest.fixture
def player(page, site, tmp_path):
    return open_studio(page, site, film(tmp_path, "bench"))


def test_silence_is_skipped_and_following_yields_to_scrolling(player):
    player.evaluate("window.heard = []; video.ontimeupdate = () => heard.push(video.currentTime)")
    press(player, "s", *">>>>>>", "Space")
    assert player.locator("#video").evaluate("video => video.playbackRate") == 4
    expect(player.get_by_text("Line 14 is here.")).to_be_in_viewport()
    player.locator("#transcript").hover()
    player.mouse.wheel(0, -5000)
    expect(player.get_by_role("button", name="Follow the video")).to_be_visible()
    until(player, "video.currentTime > 180")
    expect(player.get_by_text("Line 0 is here.")).to_be_in_viewport()
    press(player, "Space", "f")
    expect(player.locator(".line.current")).to_be_in_viewport()
    assert not [time for time in player.evaluate("heard") if 6 < time % 10 < 9]


def test_a_span_loops_until_it_is_let_go(player):
    click_word(player, 2)
    player.evaluate("window.laps = 0; video.onseeked = () => laps++")
    press(player, "3", *">>>>", "r")
    until(player, "laps > 3")
    assert 20 <= time_of(player) < 24
    press(player, "Escape")
    until(player, "video.currentTime > 25")


def test_steps_links_and_the_place_left_off(player):
    player.context.grant_permissions(["clipboard-read", "clipboard-write"])
    click_word(player, 3)
    press(player, "ArrowRight", "ArrowRight")
    assert painted(player, "spoken") == ["is"]
    press(player, "l", "l", "j", ".", ".", ".", "c")
    expect(player.get_by_text("Copied a link")).to_be_visible()
    link = player.evaluate("navigator.clipboard.readText()")
    assert link.endswith("#t=36.03")
    press(player, "l")
    player.reload()
    assert time_of(ready(player)) == pytest.approx(41.03, abs=0.01)
    player.goto(link)
    until(player, "video.currentTime === 36.03")


def test_an_interview_is_highlighted_and_linked_to_the_experiment(page, site, tmp_path):
    experiment, interview = film(tmp_path, "bench"), film(tmp_path, "talk")
    with transaction() as db:
        fetch(db, Recording, interview.id).interview_of_id = experiment.id
    open_studio(page, site, interview)
    drag(page, (1, 8), (1, 12))
    save(page, "2", "Shift+L", "Shift+L", "i", "Shift+L", "o", "]")
    expect(page.get_by_text("A highlight must stay within its passage.")).to_be_visible()
    passage, highlight = spans_made()
    assert (passage.quote, passage.reference_start, passage.reference_end) == ("Line 1 is here.", 10, 15)
    assert (highlight.quote, highlight.passage_id, time_of(page)) == ("is here.", passage.id, 0)
    assert serious_findings(page) == []

    page.get_by_label("The end of the moment").fill("1:05")
    save(page, "Enter", "Escape", "n")
    assert (spans_made()[0].reference_end, time_of(page, "#experiment")) == (65, 10)
    press(page, "Delete")
    saved(page)
    assert spans_made() == []
