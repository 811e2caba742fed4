"""The report, used in a browser as a reader would use it."""

import re

import pytest
from render import diagrams

import bldiagram as bl
from bldiagram.render.parts.wording import percent
from bldiagram.render.report import report

SHOWN = ".view:not([hidden])"


@pytest.fixture
def show(page, tmp_path):
    def opened(analysis, **options):
        report(analysis, **options).save(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())

    return opened


def ring(page, name):
    return page.locator(f'{SHOWN} .node[data-name="{name}"] .ring').bounding_box()


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_it_refers_to_nothing_outside_itself(glucose):
    html = report(glucose).html
    assert re.findall(r'(?:src|href)="([^"]*)"|url\(|@import', html) == ["data:,"]


def test_only_html_is_saved(glucose, tmp_path):
    with pytest.raises(bl.DiagramError, match=r"must end in \.html"):
        report(glucose).save(tmp_path / "report.svg")


def test_switching_views_and_stepping_through_stages(page, show, glucose):
    show(glucose)
    assert "Parents view" in page.locator(SHOWN).text_content()
    assert not page.is_visible("#stepper")
    page.click("text=By evidence")
    sectors = page.locator(f'{SHOWN} .node[data-name="G"] .sector:visible')
    counts = [sectors.count()]
    for button in ("#earlier", "#earlier", "#later"):
        page.click(button)
        counts.append(sectors.count())
    assert counts == [2, 1, 0, 1]


def test_play_fills_the_rings_and_stops(page, show, glucose):
    page.clock.install()
    show(glucose, view="evidence")
    page.click("#play")
    assert page.input_value("#stage") == "0"
    page.clock.run_for(5000)
    assert (page.input_value("#stage"), page.inner_text("#play")) == ("2", "Play")


def test_selecting_by_pointer_and_by_keyboard(page, show, glucose):
    show(glucose)
    page.mouse.click(*middle(ring(page, "G")))
    assert "4.71 ± 0.88" in page.inner_text("#details")
    assert page.locator("#details svg").count() == 2
    page.focus("#canvas")
    headings = set()
    for _ in range(6):
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        headings.add(page.inner_text("#details h2"))
    assert headings == {"D0", "D2", "G", "D0 → D2", "D0 → G", "D2 → G"}
    page.keyboard.press("Escape")
    assert page.locator("#details h2").count() == 0


def test_pan_and_zoom(page, show, glucose):
    show(glucose)
    before = ring(page, "D2")
    x, y = middle(before)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 50, y + 30, steps=3)
    page.mouse.up()
    assert middle(ring(page, "D2")) == pytest.approx((x + 50, y + 30), abs=1.5)
    assert page.locator("#details h2").count() == 0  # a drag is not a click
    page.click("#zoom-in")
    assert ring(page, "D2")["width"] == pytest.approx(1.4 * before["width"], rel=0.02)
    page.focus("#canvas")
    page.keyboard.press("0")
    assert ring(page, "D2") == pytest.approx(before, abs=0.5)


def test_warnings_are_ranked_and_lead_to_their_nodes(page, show, nile):
    show(nile, around="level_1890", radius=12)
    buttons = page.locator("#warnings li button")
    assert buttons.all_inner_texts() == [flag.message for flag in nile.warnings]
    for index, flag in enumerate(nile.warnings):  # 1913 lies outside the part drawn
        buttons.nth(index).click()
        assert page.inner_text("#details h2") == flag.node
    for _ in range(4):
        page.click("#zoom-in")
    buttons.first.click()
    x, y = middle(ring(page, nile.warnings[0].node))
    canvas = page.locator("#canvas").bounding_box()
    assert 0 < x - canvas["x"] < canvas["width"] and 0 < y - canvas["y"] < canvas["height"]


def test_a_panel_agrees_with_a_ring_that_has_a_baseline(page, show, nile):
    show(nile, around="level_1899", radius=1)
    page.select_option("#find", label="level_1899")
    since, whole = page.locator("#details h3").all_inner_texts()[:2]
    assert nile.stages[0].name in since and "prior" in whole
    rows = page.locator("#details table").nth(1).locator("tbody tr")
    table = dict(text.split("\t")[:2] for text in rows.all_inner_texts())
    sectors = page.locator(f'{SHOWN} .node[data-name="level_1899"] .sector').all()
    assert sectors and rows.first.get_attribute("data-after") == "2"
    for sector in sectors:
        assert table[sector.get_attribute("data-source")] == percent(float(sector.get_attribute("data-resolution")))


def test_a_panel_says_which_steps_rest_on_unobserved_parents(page, show):
    show(diagrams.difference())
    page.select_option("#find", label="C")
    assert "B\t98% if known" in page.inner_text("#details")


def test_a_scattered_sample_is_listed(page, show):
    show(diagrams.scattered_sample())
    page.click("#warnings >> text=The members of 'c'")
    assert page.inner_text("#details h2") == "c"


def test_the_keyboard_keeps_its_place(page, show, glucose):
    show(glucose, view="evidence")
    for button, stage in (("earlier", "0"), ("later", "2")):
        page.focus(f"#{button}")
        for _ in range(4):
            page.keyboard.press("Enter")
        assert (page.evaluate("document.activeElement.id"), page.input_value("#stage")) == (button, stage)
    page.select_option("#find", label="G")
    page.locator("#details .link", has_text="D2").press("Enter")
    assert (page.evaluate("document.activeElement.id"), page.inner_text("#details h2")) == ("details", "D2")


def test_a_tall_picture_opens_at_its_top_and_as_wide_as_the_canvas(page, show, nile):
    show(nile)
    canvas, paper = page.locator("#canvas").bounding_box(), page.locator(f"{SHOWN} .paper")
    opened = paper.bounding_box()
    assert [opened[key] for key in ("x", "y", "width")] == pytest.approx(
        [canvas[k] for k in ("x", "y", "width")], abs=1
    )
    assert opened["height"] > canvas["height"]
    page.click("#fit")
    assert paper.bounding_box()["height"] == pytest.approx(canvas["height"], abs=1)


def test_names_stay_text(page, show):
    names = [*diagrams.AWKWARD, "</template><img src=x>", "<!--"]
    show(diagrams.chain(names), title="</title><b>$script")
    assert page.title() == "</title><b>$script"
    for index, name in enumerate(names, 1):
        page.select_option("#find", index=index)
        assert page.inner_text("#details h2") == name
        assert page.get_attribute(f"{SHOWN} .node.selected", "data-name") == name
        assert page.locator("b, img").count() == 0
    assert page.locator("script").count() == 1


def test_a_prior_only_report_has_one_view(page, show):
    show(diagrams.simulated({"a": [], "b": ["a"]}))
    assert page.locator("#views button").all_inner_texts() == ["By parents"]


def test_it_works_inside_a_notebook(page, glucose):
    page.set_content(report(glucose)._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("#find").select_option(label="G")
    assert frame.locator("#details h2").inner_text() == "G"
