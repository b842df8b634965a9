from playwright.sync_api import expect

from benchside.db import transaction
from benchside.db.tables import Recording
from benchside.recordings.service import Selection
from benchside.releases import service as releases
from tests.support.benchmarks import exact_judge
from tests.support.results import VIDEO, Bench, add_items, import_files, right, right_on, write_results
from tests.support.studio_page import serious_findings
from tests.support.world import rows


def test_files_are_imported_filtered_and_followed_to_a_reply(page, site, world, tmp_path):
    bench = Bench.alone_in(world, tmp_path)
    page.goto(site.url + bench.url)
    blind = write_results(tmp_path, bench.items, "m", right_on(range(6)))
    page.get_by_label("Import results").set_input_files(blind)
    expect(page.get_by_role("dialog")).to_contain_text("Added 20 answers by m (blind)")
    page.keyboard.press("Escape")
    scores = page.get_by_role("region", name="Scores")
    expect(scores.get_by_role("link").last).to_contain_text("30.0")
    expect(scores.locator("tbody [scope=row]")).to_contain_text(
        ["m run elsewhere", "Best no-video", "Chance"]
    )
    expect(scores).not_to_contain_text("People")

    page.get_by_label("Subset").focus()
    page.keyboard.press("ArrowDown")
    expect(scores).to_contain_text("14 items accepted at present that m missed blind")
    expect(page.get_by_label("Subset")).to_be_focused()
    assert page.url.endswith("?hard_by=m")
    page.get_by_label("Import results").set_input_files(
        write_results(tmp_path, bench.items, "m", right, VIDEO)
    )
    page.get_by_role("button", name="Close").click()
    expect(scores).to_contain_text("+100.0")
    assert serious_findings(page) == []

    scores.get_by_role("link").first.click()
    page.get_by_text("one 3 stage1?").click()
    expect(page.get_by_text("Chosen", exact=True)).to_be_visible()
    page.get_by_text("Prompt", exact=True).click()
    expect(page.get_by_text("Answer one 3 stage1?")).to_be_visible()
    assert serious_findings(page) == []
    page.get_by_text("Compare with…").click()
    page.locator("#compare").get_by_role("link").first.click()
    expect(page.get_by_text("The second is better.")).to_be_visible()
    expect(page.locator(".answer").first.locator(".marks")).to_have_text(["First Wrong", "Second Correct"])


def test_a_phone_shows_every_score_and_every_long_name(page, site, world, tmp_path):
    bench, name = Bench.alone_in(world, tmp_path), "a_model_with_a_very_long_name" * 3
    page.set_viewport_size({"width": 390, "height": 800})
    for model in ("short", name):
        import_files(world.project, write_results(tmp_path, bench.items, model, right))
    page.goto(site.url + bench.url)
    scores = page.get_by_role("group", name="Table of scores")
    expect(scores).to_contain_text(name)
    assert scores.evaluate("table => table.scrollWidth <= table.clientWidth")

    page.goto(site.url + scores.locator("tr", has_not_text=name).locator("a").first.get_attribute("href"))
    page.get_by_text("Compare with…").click()
    other = page.locator("#compare").get_by_role("link", name=name)
    assert other.evaluate("link => link.scrollWidth <= link.clientWidth")
    expect(other).to_be_in_viewport(ratio=1)


def test_the_chart_shows_a_long_name_whole(page, site, world, tmp_path):
    bench, name = Bench.alone_in(world, tmp_path), "a_model_with_a_very_long_name" * 3
    page.goto(site.url + bench.url)
    page.get_by_label("Import results").set_input_files(write_results(tmp_path, bench.items, name, right))
    label = page.locator(".plots > span", has_text=name)
    assert label.evaluate("span => span.scrollWidth <= span.clientWidth")


def test_open_answers_are_judged_from_the_page_and_a_verdict_is_overruled(page, openai_server, server, world):
    openai_server.reply = lambda request: exact_judge(request) if request.schema else "To keep it cold."
    page.goto(f"{server.url}/projects/{world.project.id}/runs")
    page.get_by_role("link", name="Without options").click()
    expect(page.get_by_role("group", name="Judge")).to_be_visible()
    for picker, name in zip(page.locator(".model-picker").all(), ("m", "j"), strict=True):
        picker.get_by_label("Provider").select_option("openai")
        picker.get_by_label("Model id").fill(name)
    page.get_by_role("button", name="Evaluate").click()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Judged 2 answers.")).to_be_visible(timeout=60_000)
    page.get_by_role("link", name="leaderboard", exact=True).click()
    page.get_by_role("region", name="Scores").get_by_role("link").first.click()
    page.get_by_text("Why chill?").click()
    page.get_by_role("button", name="Correct", exact=True).click()
    expect(page.get_by_role("group", name="Verdict")).to_contain_text("Overruled")
    assert serious_findings(page) == []
    page.get_by_role("main").get_by_role("link", name="Leaderboard").click()
    expect(page.get_by_role("region", name="Scores")).to_contain_text("1 of 1 checked verdict overruled")
    expect(page.get_by_role("region", name="Scores")).to_contain_text("50.0")


def test_the_columns_are_regrouped_and_a_score_opens_its_answers(page, site, world, tmp_path):
    bench = Bench.alone_in(world, tmp_path)
    bench.run("m", right)
    for number in range(8):
        bench.run("m", right_on([0]), items=add_items(tmp_path / f"take{number}", 1))
    page.goto(site.url + bench.url)
    page.get_by_label("Columns").select_option("By recording")
    turned = page.get_by_role("region", name="By recording")
    expect(turned.get_by_role("row", name="take3")).to_contain_text("50.0")
    assert page.url.endswith("?by=recording")
    assert serious_findings(page) == []
    turned.get_by_role("row", name="take3").get_by_role("link").click()
    expect(page.locator(".answer")).to_contain_text(["take3 0 stage1?", "take3 0 stage3?"])


def test_the_public_page_sorts_within_a_condition_and_fits_a_phone(page, site, world, tmp_path):
    bench = Bench.alone_in(world, tmp_path)
    bench.run("why", right_on({*range(0, 20, 2), 1}), VIDEO)
    bench.run("when", right_on(range(1, 20, 2)), VIDEO)
    bench.run("part", right, VIDEO, items=bench.items[:2])
    bench.run("blind", right)
    with transaction() as db:
        release = releases.freeze(db, None, Selection(bench.project, rows(Recording)))
    page.goto(f"{site.url}{bench.url}?release={release.id}")
    with page.expect_download() as started:
        page.get_by_role("link", name="Public page").click()
    started.value.save_as(file := tmp_path / "leaderboard.html")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(file.as_uri())
    models = page.locator("tbody bdi")
    expect(models).to_have_text(["why", "when", "part", "blind"])
    page.get_by_role("button", name="Inferred when").click()
    expect(models).to_have_text(["when", "why", "part", "blind"])
    page.keyboard.press("Enter")
    expect(models).to_have_text(["why", "when", "part", "blind"])
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert serious_findings(page) == []
