"""The page in real Chromium, against the real program."""

import re
import shutil
import signal
import time
from contextlib import contextmanager
from subprocess import PIPE

import pytest
from play_helpers import (
    MARKUP_NAME,
    MARKUP_TRAIT,
    QUIET_FLAGS,
    board_file,
    require,
    serving_app,
    start_program,
    word_file,
)
from playwright.sync_api import expect, sync_playwright

import guessgym
from guessgym.app.web.lobby import Lobby
from guessgym.app.web.server import create_app
from guessgym.envs.guess_who.board import Board

DESKTOP = {"viewport": {"width": 1366, "height": 660}}
PHONE = {"viewport": {"width": 340, "height": 700}, "has_touch": True}
LONG_WORD = "abcdefghijklmnopqrstuvwxyzabcdef"

# The first moves may wait for kernels to compile.
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_FLAGS)


@contextmanager
def serving(*arguments):
    options = {"stdout": PIPE, "stderr": PIPE, "text": True}
    with start_program("play", "--web", "--port", 0, *arguments, **options) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            server.send_signal(signal.SIGINT)
            _, err = server.communicate(timeout=60)
        finally:
            server.kill()
    assert server.returncode == 0
    assert "Traceback" not in err


def serving_here(port=0, **settings):
    return serving_app(create_app(Lobby(None, settings, None, 0)), port)


@pytest.fixture(scope="module")
def site(browser):
    with serving("--seed", 0) as address:
        yield address


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test on a script error, a policy breach or an outside request."""
    contexts, faults = [], []

    def open_page(address, game, screen=DESKTOP, inquiring=False):
        context = browser.new_context(reduced_motion="reduce", **screen)
        contexts.append(context)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        context.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        if not inquiring:  # Trying every agent is most of a server's work.
            context.route("**/refusals", lambda route: route.abort())
        page = context.new_page()
        page.goto(f"{address}#{game}")
        return settled(page)

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def settled(page):
    expect(page.locator(".table")).to_have_attribute("aria-busy", "false")
    return page


def choose(page, **choices):
    for name, value in choices.items():
        page.select_option(f"select[name={name}]", str(value))
    settled(page)


def ghost_of(page):
    return "".join(settled(page).locator(".box .ghost").all_text_contents())


def ask_hint(page):
    """Asks again where the server gave up, as it may while kernels compile."""
    for _ in range(8):
        page.keyboard.press("?")
        expect(page.locator(".advice")).to_contain_text(re.compile("would try|again later"))
        if page.locator(".take-hint").is_visible():
            break
    expect(page.locator(".take-hint")).to_be_focused()


def follow_hints(page):
    while not settled(page).locator(".over").count():
        ask_hint(page)
        page.keyboard.press("Enter")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_watching_the_cheater_lie(site, visit):
    page = visit(site, "adversarial-hangman")
    boxes = [page.get_by_label(name, exact=True) for name in ("Cheat", "Transparent cheating")]
    ghost = page.get_by_label("Ghost")
    assert [box.is_checked() for box in (*boxes, ghost)] == [True, True, False]
    choose(page, length=6, adversary="dodge")
    assert ghost_of(page) == ""
    all_words = page.locator(".fitting strong").inner_text()

    ghost.check()
    first = ghost_of(page)
    page.keyboard.press(first[0].upper())
    second = ghost_of(page)
    expect(page.locator(".aside")).to_have_text(
        f"I was holding {first}, but I swapped it for {second}."
    )
    assert page.locator(".families .given .size").inner_text() != all_words
    expect(page.locator(".families .true")).to_contain_text(first[0])

    boxes[1].uncheck()
    page.keyboard.press(second[0])
    third = ghost_of(page)
    assert third != second
    assert second not in page.locator("main").inner_text()
    boxes[1].check()
    expect(settled(page).locator(".swaps s")).to_have_text([first])
    expect(page.locator(".no-swaps")).to_contain_text("own up at the end")

    boxes[0].uncheck()
    page.keyboard.type("".join(dict.fromkeys(third)))
    expect(page.locator(".verdict")).to_have_text(f"Won with 2 mistakes: the word was “{third}”.")
    expect(page.locator(".swaps bdi")).to_have_text([second, third])
    expect(page.locator(".families li")).to_have_count(0)
    expect(page.locator(".other-families")).to_contain_text("not free to cheat")

    page.clock.install()
    page.clock.pause_at("2100-01-01")
    page.get_by_role("button", name="Replay the swaps").click()
    assert ghost_of(page) == first
    assert page.locator(".fitting strong").inner_text() == all_words
    page.clock.run_for(1000)
    assert ghost_of(page) == second
    page.clock.run_for(60_000)
    assert "".join(page.locator(".box .found").all_text_contents()) == third
    expect(page.get_by_role("button", name="Replay the swaps")).to_be_visible()


def test_hangman_by_keyboard_and_each_tab_its_own_game(site, visit):
    page = visit(site, "hangman")
    page.keyboard.type("qQ")
    expect(page.get_by_role("alert")).to_contain_text("tried already")
    tried = page.locator(".key.hit, .key.miss")

    # A tab opened from this one starts with a copy of its storage.
    with page.expect_popup() as opened:
        page.evaluate("void open(location.href)")
    other = settled(opened.value)
    other.keyboard.press("z")
    expect(other.locator(".key.hit, .key.miss")).to_have_text(["z"])
    page.reload()
    expect(tried).to_have_text(["q"])

    follow_hints(page)
    expect(page.get_by_role("button", name="Play again")).to_be_focused()
    expect(page.get_by_role("button", name="Play again")).to_be_enabled()
    page.keyboard.press("Enter")
    expect(tried).to_have_count(0)


def test_guess_who_shows_splits_and_turns_cards_down(site, visit):
    page = visit(site, "guess-who", inquiring=True)
    choose(page, opponent="naive", rules="official")
    expect(page.locator(".hints option[value=binary-search]")).to_be_disabled()
    expect(page.locator(".choices option[value=binary-search]")).to_be_enabled()
    page.get_by_role("button", name="Explain").click()
    expect(page.locator(".about")).to_contain_text("a wrong one loses")
    page.get_by_role("button", name="Explain").press("Enter")

    question = page.get_by_role("button", name="hat: 5 yes, 19 no")
    question.focus()
    expect(page.locator(".would-yes")).to_have_count(5)
    question.press("Enter")
    yes = settled(page).locator(".asked .split").inner_text() == "yes"
    expect(page.locator(".card.down")).to_have_count(19 if yes else 5)
    assert page.locator(".card img").first.evaluate("image => image.naturalWidth") > 0
    page.locator(".card.down").first.click()
    expect(page.locator(".traits")).to_contain_text("Your answers rule")
    expect(page.get_by_role("button", name="Name anyway")).to_be_in_viewport(ratio=1)
    follow_hints(page)
    expect(page.locator(".verdict")).to_contain_text(page.locator(".sought .name").inner_text())


def test_a_users_own_games_stay_text_and_fit_a_phone(visit, tmp_path):
    words, board = word_file(tmp_path, [LONG_WORD]), board_file(tmp_path)
    with serving("guess-who", "--set", f"board={board}", "--set", f"words={words}") as address:
        page = visit(address, "", PHONE, inquiring=True)
        expect(page.locator("option[value=pretrained]:disabled")).to_have_count(2)
        choose(page, opponent="nobody", rules="official")
        page.get_by_role("button", name=MARKUP_TRAIT).tap()
        expect(page.locator(".answer")).to_contain_text(MARKUP_TRAIT)
        page.get_by_role("button", name=MARKUP_NAME).tap()
        assert fits(page)
        expect(page.locator(".traits")).to_contain_text(MARKUP_NAME)
        page.locator(".name-it").tap()
        expect(page.locator(".turns")).to_contain_text(f"it is {MARKUP_NAME}?")
        expect(page.locator("img[src=x], .label b, .turns bdi b")).to_have_count(0)

        page.get_by_role("link", name="Cheating Hangman").tap()
        settled(page).get_by_role("button", name="a", exact=True).tap()
        expect(page.locator(".box .found")).to_have_count(2)
        assert fits(page)
    page.get_by_role("button", name="New game").tap()
    expect(page.get_by_role("alert")).to_contain_text("the server does not answer")


def tried_keys(page):
    return page.locator(".key.hit, .key.miss")


def test_a_game_outlives_back_a_failed_reload_and_a_lost_reply(site, visit):
    page = visit(site, "hangman")
    page.get_by_label("Hints from").select_option("unigram")
    page.keyboard.press("q")
    settled(page).goto(f"{site}static/icon.svg")
    page.go_back()
    expect(tried_keys(page)).to_have_text(["q"])

    page.route(re.compile("/api/games/[^/]+$"), lambda route: route.abort(), times=1)
    page.reload()
    expect(tried_keys(page)).to_have_text(["q"])
    expect(page.get_by_label("Hints from")).to_have_value("unigram")

    page.route("**/moves", lambda route: (route.fetch(), route.abort()), times=1)
    page.keyboard.press("z")
    expect(tried_keys(page)).to_have_text(["q", "z"])
    expect(page.get_by_role("alert")).to_be_hidden()

    page.get_by_label("Hints from").focus()
    page.keyboard.press("x")
    expect(tried_keys(settled(page))).to_have_text(["q", "z"])


def test_after_a_restart_the_page_takes_the_new_letters_and_keeps_the_switches(visit):
    with serving_here(words=["tree"]) as (address, port):
        page = visit(address, "adversarial-hangman")
        page.get_by_label("Ghost").check()
        page.keyboard.press("t")
        expect(tried_keys(page)).to_have_text(["t"])
    with serving_here(port, words=["кот", "дом"]):
        page.get_by_role("button", name="b", exact=True).click()
        expect(page.get_by_role("alert")).to_contain_text("this is a new one")
        expect(page.locator(".key")).to_have_text(list("дкмот"))
        expect(page.get_by_label("Ghost")).to_be_checked()
        expect(tried_keys(page)).to_have_count(0)


def double_tap(page, target, drift, seconds):
    """The taps carry their own times, and the second comes when the first has been answered."""
    box = target.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    now, finger = time.time(), page.context.new_cdp_session(page)
    for moved, delay in (0, 0), (drift, seconds):
        for kind, points in ("touchStart", [{"x": x, "y": y + moved}]), ("touchEnd", []):
            touch = {"type": kind, "touchPoints": points, "timestamp": now + delay}
            finger.send("Input.dispatchTouchEvent", touch)
        page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
        settled(page)


def test_fingers_and_a_held_enter_play_only_what_was_chosen(visit):
    names = ["Maximilian", "Ann", "Bob", "Cy"]
    board = Board(names, ["hat", "tall", "old"], [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]])
    with serving_here(words=["aa"], board=board, opponent=None) as (address, _):
        page = visit(address, "hangman", PHONE)
        key = page.get_by_role("button", name="a", exact=True)
        key.focus()
        page.keyboard.down("Enter")
        again = page.get_by_role("button", name="Play again")
        expect(again).to_be_enabled()
        page.keyboard.down("Enter")
        page.keyboard.up("Enter")
        expect(settled(page).locator(".verdict")).to_contain_text("Won")

        double_tap(page, again, drift=0, seconds=0.2)
        expect(again).to_be_hidden()
        expect(tried_keys(page)).to_have_count(0)

        page.get_by_role("link", name="Guess Who").tap()
        name = settled(page).locator(".name").first
        assert name.evaluate("n => n.scrollWidth <= n.clientWidth && n.clientHeight < 20")
        choose(page, combine=2, name_questions="true")
        expect(page.get_by_role("button", name="name after Ann")).to_be_visible()
        page.get_by_role("button", name="tall:").tap()
        page.get_by_role("button", name="hat:").tap()
        expect(page.locator(".would-yes")).to_have_count(2)
        expect(page.locator(".traits")).to_have_text("“tall or hat?” 2 yes, 2 no")
        page.get_by_role("button", name="Ask it").tap()
        expect(page.locator(".answer")).to_have_text(re.compile("hat or tall.*leaves 2"))
        follow_hints(page)
        expect(page.locator(".verdict")).to_contain_text("You got down to one character")
        again.tap()
        expect(again).to_be_hidden()
        page.keyboard.press("Enter")
        expect(settled(page).locator(".down, .would-no")).to_have_count(0)


def held_hints(page):
    """Hints wait until the function returned answers one, so no clock decides."""
    held = []
    page.route("**/hints", lambda route: held.append(route))

    def release(label, action):
        while not held:
            page.wait_for_timeout(20)
        hint = {"label": label, "parts": [action], "moves": [], "fitting": [], "fitting_count": 0}
        held.pop().fulfill(json=hint)
        expect(page.locator(".advice")).to_contain_text(f"would try “{label}”")

    return release


def in_sight(element):
    """Wholly in the window, and under nothing."""
    expect(element).to_be_in_viewport(ratio=1)
    return element.evaluate(
        """(element) => {
            const { x, y, width, height } = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


def test_keys_do_only_what_the_typist_meant(site, visit):
    page = visit(site, "adversarial-hangman")
    ghost = page.get_by_label("Ghost")
    page.get_by_role("button", name="New game").click()
    settled(page).keyboard.type("q\n ")
    ghost.check()
    page.keyboard.type("z ")
    expect(tried_keys(settled(page))).to_have_text(["q", "z"])
    expect(ghost).to_be_checked()

    for menu, key in ("length", "8"), ("adversary", "ArrowDown"):
        page.get_by_role("button", name="New game").press("Enter")
        settled(page).locator(f"select[name={menu}]").press(key)
        settled(page).keyboard.press("Escape")
        page.keyboard.type("da")
        expect(tried_keys(settled(page))).to_have_text(["a", "d"])
        expect(page.locator(".box")).to_have_count(8)


def test_a_late_hint_leaves_the_focus_and_outlives_a_switch(site, visit):
    page = visit(site, "adversarial-hangman")
    release = held_hints(page)
    page.keyboard.press("?")
    page.get_by_label("Ghost").check()
    settled(page).get_by_role("button", name="k", exact=True).focus()
    release("e", 4)
    page.keyboard.press("Enter")
    expect(tried_keys(settled(page))).to_have_text(["k"])

    page.keyboard.press("?")
    release("e", 4)
    page.get_by_label("Ghost").uncheck()
    expect(settled(page).locator(".hinted")).to_have_text("e")


def test_abandoned_hints_leave_a_connection_for_the_next_move(site, visit):
    page = visit(site, "hangman")
    held_hints(page)
    with page.expect_request("**/hints") as asked:
        page.keyboard.press("?")
    with page.expect_event("requestfailed", lambda request: request == asked.value):
        page.keyboard.press("?")
    expect(page.locator(".advice")).to_contain_text("is thinking")
    expect(page.get_by_role("alert")).to_be_hidden()


@pytest.mark.parametrize("screen", [PHONE, DESKTOP | {"has_touch": True}], ids=["phone", "desktop"])
def test_on_a_large_board_the_news_is_in_sight_and_the_questions_near(visit, screen):
    with serving_here(board="random:characters=30,traits=45", rules="official", opponent=None) as (
        address,
        _,
    ):
        page = visit(address, "guess-who", screen)
        release, questions = held_hints(page), page.locator(".question")
        question = questions.nth(40)
        question.evaluate("element => element.scrollIntoView({ block: 'center' })")
        cards = page.locator(".cards")
        place, all_standing = question.bounding_box(), cards.bounding_box()["height"]

        double_tap(page, question, drift=17, seconds=0.6)
        expect(page.locator(".turns li")).to_have_count(1)
        assert in_sight(page.locator(".answer"))
        page.locator(".ask-hint").tap()
        release("the first", 0)
        assert in_sight(page.locator(".advice"))
        double_tap(page, page.locator(".take-hint"), drift=0, seconds=0.6)
        expect(page.locator(".turns li")).to_have_count(2)
        if screen is PHONE:
            assert cards.bounding_box()["height"] < 0.7 * all_standing < 0.5 * 700
        else:
            assert question.bounding_box() == place

        page.locator(".card.down").first.tap()
        assert in_sight(page.locator(".name-it"))
        page.locator(".name-it").tap()
        assert in_sight(settled(page).locator(".verdict"))

        choose(page, combine=2)
        questions.first.tap()
        assert in_sight(page.locator(".ask-it"))
        page.route("**/api/**", lambda route: route.abort())
        page.locator(".ask-it").tap()
        assert in_sight(page.get_by_role("alert"))


def test_on_a_short_phone_a_hint_leaves_the_keys_in_sight_and_its_button_whole(site, visit):
    page = visit(site, "hangman", {"viewport": {"width": 320, "height": 540}, "has_touch": True})
    ask_hint(page)
    assert in_sight(page.locator(".key").last)
    whole = "b => b.scrollWidth <= b.clientWidth && b.scrollHeight <= b.clientHeight"
    assert page.locator(".take-hint").evaluate(whole)


def test_letters_wait_for_a_slow_deal_and_it_can_be_cancelled(site, visit):
    page = visit(site, "hangman")
    held = []
    page.route("**/api/games", lambda route: held.append(route))
    page.select_option("[name=host]", "equilibrium")
    page.keyboard.press("x")
    page.get_by_role("button", name="Cancel").click()
    expect(settled(page).locator("[name=host]")).to_have_value("plain")
    expect(tried_keys(page)).to_have_count(0)

    page.select_option("[name=host]", "equilibrium")
    page.keyboard.type("qz")
    expect(page.locator(".dealing")).to_contain_text("Then you guess q, z.")
    while len(held) < 2:
        page.wait_for_timeout(20)
    held[-1].continue_()
    expect(tried_keys(page)).to_have_text(["q", "z"])
    expect(page.locator(".dealing")).to_be_hidden()


def test_the_menus_say_what_is_being_played(site, visit):
    page = visit(site, "guess-who")
    choose(page, opponent="binary-search")
    expect(page.get_by_label("Name questions")).to_have_value("true")
    expect(page.locator("[name=name_questions] [value=false]")).to_be_disabled()
    choose(page, opponent="greedy")
    choose(page, name_questions="false")
    expect(page.get_by_role("button", name="name after")).to_have_count(0)

    page.get_by_role("link", name="Cheating Hangman").click()
    expect(page.locator(".fitting")).to_contain_text("in “common”")
    expect(page.locator("[name=length] [value='22']")).to_be_disabled()
    choose(page, words="brown", length=22)
    expect(page.locator(".answer")).to_have_text("My word has 22 letters.")
    choose(page, length=8)
    expect(page.locator(".answer")).to_have_text("My word has 8 letters.")
    fitting = guessgym.advise("hangman", "_" * 8).fitting_count
    expect(page.locator(".fitting")).to_have_text(f"{fitting:,} words in “brown” still fit")
    page.get_by_role("button", name="Explain").click()
    expect(page.locator(".about code").first).to_have_text("guessgym advise")
    assert "`" not in page.locator(".about").inner_text()
