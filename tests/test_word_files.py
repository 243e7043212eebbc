import json
import os
import subprocess
import sys
import unicodedata
import warnings
from contextlib import nullcontext
from pathlib import Path

import gymnasium as gym
import pytest
from data_files import ENCODINGS, delimited, workbook, write, write_json, write_workbook
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import Font

import guessgym
from guessgym import GuessGymError, GuessGymWarning
from guessgym.envs.hangman import build_lists
from guessgym.envs.hangman.spelling import word_list
from guessgym.envs.hangman.word_sources import BUNDLED, DATA, load_words, read_counts

pytestmark = pytest.mark.filterwarnings("error::guessgym.GuessGymWarning")

WORDS = ["straße", "bär", "niño", "apple", "fig", "null", "true"]
LINES = "\n".join(WORDS) + "\n"
COUNTED = [[word, 10 + index] for index, word in enumerate(WORDS)]
DIGESTS = {
    "brown": "8fbfe6b60230dbc9285fa17e167cc015d18c19fd3669e61dfd2f3634be57db88",
    "web2": "8300f58554352eeeac4f4143330ed07cac467e7f5742bd2a4114034d4c7b4c9e",
}


def words_in(source, **saved):
    return set(load_words(source, **saved).words)


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        "\n \n" + "\n\n".join(f" {word.title()}\u00a0" for word in WORDS * 2),
        "\n".join(f"\t{word}" if index % 2 else f"{word}\t" for index, word in enumerate(WORDS)),
        unicodedata.normalize("NFD", LINES),
        LINES.replace("apple", "ap\u00adple\u200b"),
        "".join(f'"{word}"\n' for word in WORDS),
        "".join(f",{word},\n" for word in WORDS),
        ", ".join(WORDS),
        "word\n" + LINES,
        "Wörter:\n" + LINES,
        "Term\n" + LINES,
        "Vocabulary\nword\n" + LINES,
        delimited([["Thing", "Kind"], *([word, "noun"] for word in WORDS)]),
        "My vocabulary list\n" + LINES,
        "Week 3, fruit\n\nWord\n" + LINES,
        "Fruit\n=====\n" + LINES,
        delimited(COUNTED),
        delimited(COUNTED, " "),
        delimited([row[::-1] for row in COUNTED], "\t"),
        delimited([["Word", "Count"], *COUNTED], ";"),
        delimited([["Word", "Count"], *COUNTED], " "),
        delimited([["Tier", "Wie oft"], *COUNTED], ";"),
        "sep=;\n" + delimited([["Word", "Count"], *COUNTED], ";"),
        "Fruit;\n;\n" + delimited([["Word", "Count"], *COUNTED], ";"),
        delimited([["Terms", "Figures"], ["Word", "Count"], *COUNTED, ["Total", 91]]),
        delimited([["Word", "Count"], *COUNTED[:3], ["Word", "Count"], *COUNTED[3:]]),
        "Word;Share\n" + "".join(f"{word};0,5\n" for word in WORDS),
        delimited([["", "class", "lemma"], *([n, "noun", w] for w, n in COUNTED)]),
        delimited([["meaning", "word"], *([f"{w}x", w] for w in WORDS)]),
        delimited([["word", "note"], *([w, 'said "so",\nonce'] for w in WORDS)]),
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_an_ordinary_file_reads_as_the_clean_one(tmp_path, text):
    assert words_in(write(tmp_path / "words.csv", text)) == set(WORDS)


def test_a_latin_header_sorts_before_other_scripts_and_is_still_one(tmp_path):
    assert words_in(write(tmp_path / "words.csv", "word\nкнига\nчай")) == {"книга", "чай"}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encodings(tmp_path, encoding):
    text = delimited([["Word", "Count"], *COUNTED], ";", "\r\n")
    assert words_in(write(tmp_path / "words.csv", text.encode(encoding))) == set(WORDS)


@pytest.mark.parametrize(
    "content",
    [
        WORDS,
        {"title": "Fruit", "words": WORDS},
        dict(COUNTED),
        COUNTED,
        [["Word", "Count"], *COUNTED],
        [{"count": count, "word": word} for word, count in COUNTED],
        {"word": WORDS, "count": list(range(7))},
        {"word": dict(enumerate(WORDS)), "count": dict(enumerate(range(7)))},
        {"columns": ["word", "count"], "index": list(range(7)), "data": COUNTED},
    ],
)
def test_json(tmp_path, content):
    assert words_in(write_json(tmp_path / "words.json", content)) == set(WORDS)


def test_json_lines(tmp_path):
    text = "".join(json.dumps({"word": word}) + "\n" for word in WORDS)
    assert words_in(write(tmp_path / "words.jsonl", text)) == set(WORDS)


def test_workbooks(tmp_path):
    rows = [["Fruit"], [], [None, "Word", "Count"], *([None, *row] for row in COUNTED)]
    assert words_in(write_workbook(tmp_path / "a.xlsx", Empty=[], Words=rows)) == set(WORDS)
    path = write_workbook(tmp_path / "b.xlsx", Cover=[["Hello"]], Words=rows)
    with pytest.warns(GuessGymWarning, match="read the sheet 'Words' and not 'Cover'"):
        assert words_in(path) == set(WORDS)
    # Excel turns the word "true" into a truth value.
    book = workbook(Words=[["fruit"], *([word] for word in WORDS[:-1]), [True]])
    book["Words"]["A1"].font = Font(bold=True)
    book.save(tmp_path / "c.xlsx")
    assert words_in(tmp_path / "c.xlsx") == set(WORDS)


@pytest.mark.parametrize(
    "text",
    [
        "name\ncat\ndog",
        "cat\nword\ndog",
        "cat\n\nword\ndog\nemu",
        "Cat\nDog\nWord\nEmu",
        "word\nwork\nworld",
        "word",
        "word,3\ncat,4\ntotal,5",
        "cat,\ndog,4\nemu,5",
    ],
)
def test_a_word_is_not_taken_for_a_header(tmp_path, text):
    expected = {line.split(",")[0].lower() for line in text.split()}
    assert words_in(write(tmp_path / "words.txt", text)) == expected


@pytest.mark.parametrize(
    ("text", "extra", "notice"),
    [
        ("word\n" + LINES, [], "took 'word' for a header"),
        ("Fruit\n\n" + LINES, [], "took 'Fruit' for a title"),
        ("Fruit\nWord\n" + LINES, [], "took 'Fruit' for a title"),
        ("Paris\n" + LINES, ["paris"], "took 'Paris' for a word"),
        (delimited([["German", "English"], *([w, f"{w}x"] for w in WORDS)]), [], "took column 1;"),
        (delimited([w, f"{w}x"] for w in WORDS), [], "took the first row for words"),
        (delimited([WORDS[:4], WORDS[4:]]), [], "took every cell"),
        (
            f"ice cream\n{LINES}x-ray\nb2b\n{'a' * 33}",
            [],
            "skipped 4 entries.*'ice cream', 'x-ray'",
        ),
    ],
)
def test_a_guess_gets_one_notice(tmp_path, text, extra, notice):
    path = write(tmp_path / "words.txt", text)
    with pytest.warns(GuessGymWarning, match=notice) as notices:
        assert words_in(path) == words_in(path) == {*WORDS, *extra}
    assert len(notices) == 1


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["Straße", "STRASSE", "STRAẞE", "Masse", "Maße"], ["straße", "masse", "maße"]),
        (["οδός", "ΟΔΟΣ", "Οδός", "ΦΩΣ", "σοφία"], ["οδός", "φως", "σοφία"]),
        (["Işık", "IŞIK", "İnci", "I\u0307NCI\u0307", "KIZ"], ["ışık", "inci", "kız"]),
        (["Ёж", "молоко\u0301", "ЧАЙ"], ["ёж", "молоко", "чай"]),
        (["किताब", "पानी"], ["किताब", "पानी"]),
        (["ﬁsh", "Ice"], ["fish", "ice"]),
    ],
)
def test_every_word_of_any_alphabet_can_be_won(entries, expected):
    assert words_in(entries) == set(expected)
    env = gym.make("guessgym/Hangman-v0", words=entries, split="all", render_mode="rgb_array")
    for word in expected:
        env.reset(options={"word": word})
        for letter in sorted(set(word)):
            *_, info = env.step(env.unwrapped.alphabet.index(letter))
        assert (info["is_success"], info["mistakes"]) == (True, 0)
    assert env.render().ndim == 3


@given(st.lists(st.text(st.characters(categories=["L", "M"]), max_size=4), max_size=8))
def test_a_clean_list_stays_as_it_is(entries):
    words, _ = word_list([*entries, "cat"])
    assert word_list(words.words) == (words, ())


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("bronw", "unknown word list 'bronw' .did you mean 'brown'"),
        ("missing.txt", "missing.txt: no such file"),
        ([], "empty"),
        (["1", "a-b"], "empty.*'1', 'a-b'"),
        (["cat", 7], "text, unlike 7"),
        (None, "not None"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(GuessGymError, match=message):
        load_words(source)


def test_an_alphabet_rescues_a_list_with_too_many_letters():
    words = ["cat", "dog", *(chr(0x4E00 + n) for n in range(300))]
    with pytest.raises(GuessGymError, match=r"306 different letters; the limit is 250.*alphabet="):
        gym.make("guessgym/Hangman-v0", words=words, split="all")
    with pytest.warns(GuessGymWarning, match="skipped 300"):
        env = gym.make("guessgym/Hangman-v0", words=words, split="all", alphabet="acdgot")
    assert env.unwrapped.words == ("cat", "dog")


def test_the_largest_alphabet_plays():
    words = [chr(0x4E00 + n) + chr(0x4E00 + 249 - n) for n in range(250)]
    result = guessgym.evaluate("candidates", "guessgym/Hangman-v0", words=words, lives=None)
    assert result.win_rate == 1


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_lists_are_clean_and_credited(name):
    words = load_words(name)
    assert words is load_words(name)
    assert word_list(words.words) == (words, ())
    assert f"`{name}.txt`" in (DATA / "TERMS.md").read_text(encoding="utf-8")


def test_research_lists_have_their_digests():
    assert {name: load_words(name).digest for name in DIGESTS} == DIGESTS


def test_common_is_familiar_and_polite():
    common = words_in("common")
    assert {"apple", "giraffe", "thing", "jazz", "class"} <= common
    assert not common & {"john", "london", "ass", "bastard", "crap", "damn", "rape", "moron"}


def test_common_rebuilds_from_scowl(tmp_path):
    scowl = Path(os.environ.get("SCOWL", "/usr/share/dict/scowl"))
    if not scowl.is_dir():
        pytest.skip("SCOWL is not installed")
    build_lists.main(["common", "--scowl", str(scowl), "--out", str(tmp_path)])
    assert (tmp_path / "common.txt").read_bytes() == (DATA / "common.txt").read_bytes()


def test_research_lists_rebuild_through_nltk(tmp_path, outside_data):
    command = [sys.executable, "-m", build_lists.__name__, *DIGESTS, "--out", tmp_path]
    environment = os.environ | {"NLTK_DATA": str(outside_data / "nltk_data")}
    subprocess.run(command, env=environment, cwd=tmp_path, check=True, capture_output=True)
    for name in DIGESTS:
        assert (tmp_path / f"{name}.txt").read_bytes() == (DATA / f"{name}.txt").read_bytes()


def test_nltk_corpora(tmp_path, monkeypatch):
    import nltk

    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    with pytest.raises(GuessGymError, match=r"python -m nltk\.downloader genesis"):
        load_words("nltk:genesis")
    with pytest.raises(GuessGymError, match="did you mean 'brown'"):
        load_words("nltk:bronw")
    (tmp_path / "corpora" / "names").mkdir(parents=True)
    listed = write(tmp_path / "corpora" / "names" / "all.txt", "Ann\nJo-Jo\nMax\n")
    listed.chmod(0o666)
    if not nltk.__version__.startswith("3.9"):  # That reads files that others can write to.
        with pytest.raises(GuessGymError, match=r"cannot read the NLTK corpus names: .*writable"):
            load_words("nltk:names")
    listed.chmod(0o644)
    assert words_in("nltk:names") == {"ann", "max"}


def test_inspect_words(tmp_path, cli):
    path = write(tmp_path / "words.csv", "Word;Count\nBär;2\nx-ray;1\n\x1b[31m;1\nfig;3\n")
    shown = cli("inspect", "words", path)
    assert (shown.status, shown.err) == (0, "")
    for part in ("semicolons", "'Word, Count'", "b f g i r ä", "'bär', 'fig'", "'x-ray'"):
        assert part in shown.out
    assert "\x1b" not in shown.out
    content = json.loads(cli("inspect", "words", path, "--json").out)
    assert (content["words"], content["skipped"][0]) == (["bär", "fig"], "x-ray")
    assert cli("inspect", "words", tmp_path / "none.txt").status == 2


@pytest.mark.parametrize(
    "content",
    [
        {"easy": WORDS[:3], "hard": WORDS[3:]},
        {"words": {"3": WORDS[:3], "4": WORDS[3:]}},
        {"english": WORDS, "count": list(range(len(WORDS)))},
        {"animals": {"easy": WORDS[:3]}, "fruit": {"easy": WORDS[3:]}},
        [{"topic": "animals", "words": WORDS[:3]}, {"topic": "fruit", "words": WORDS[3:]}],
    ],
)
def test_words_in_groups_are_played_and_the_groups_names_are_not(tmp_path, content):
    path = write_json(tmp_path / "words.json", content)
    guessed = pytest.warns(GuessGymWarning, match="from the lists under")
    with guessed if isinstance(content, dict) else nullcontext():
        assert load_words(path) == load_words(WORDS)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "3\ncat/SM\ndog/SM\nslowly"),
        ("a.dic", "900\n\tMade in March\n# by us\n/ all\ncat/1,20,3\ndog/4,5\t2\nslowly po:adv\n"),
        ("a.dic", "3\r\ncat\r\nDog/ po:noun\r\ndog/S\r\nslowly\t\r\n"),
        ("a.txt", "3\ncat/SM\n\ndog/SM\nslowly\n \n\n"),
        ("a.dic", "cat\ndog\nslowly"),
    ],
)
def test_hunspell_dictionaries(tmp_path, name, text):
    assert words_in(write(tmp_path / name, text)) == {"cat", "dog", "slowly"}


@pytest.mark.parametrize("text", ["2024\ncat\nand/or\ndog", "3\ncat/S\nand\\/or/S\ndog"])
def test_a_slash_that_starts_no_flags_makes_no_word(tmp_path, text):
    with pytest.warns(GuessGymWarning, match="skipped"):
        assert words_in(write(tmp_path / "a.txt", text)) == {"cat", "dog"}


CATEGORIES = "Animals,Fruits\notter,plum\nyak,fig\nmole,lime"
SIX = {"otter", "yak", "mole", "plum", "fig", "lime"}


@pytest.mark.parametrize(
    "text",
    [
        CATEGORIES,
        CATEGORIES.lower(),
        CATEGORIES.title(),
        "Week 3,\n,\n" + CATEGORIES,
        "TIERE;OBST\nOtter;Plum\nYak;Fig\nMole;Lime",
        "Wild,Sweet,Sour\notter,plum,lime\nyak,fig,\nmole,,",
        "Long words,Other words\notter,plum\n,yak\n,fig\n,mole\n,lime",
        "Animals,Fruits,Remarks\notter,plum,from week 1\nyak,fig,\nmole,lime,too easy",
    ],
)
def test_a_column_a_category(tmp_path, text):
    with pytest.warns(GuessGymWarning, match="took the words under"):
        assert words_in(write(tmp_path / "words.csv", text)) == SIX


@pytest.mark.parametrize("header", ["Animal,Clue", "EN,NL", "Front,Back", "Animal,In Polish"])
def test_a_column_about_another_is_no_category(tmp_path, header):
    path = write(tmp_path / "words.csv", CATEGORIES.replace("Animals,Fruits", header))
    with pytest.warns(GuessGymWarning, match="took column 1;"):
        assert words_in(path) == {"otter", "yak", "mole"}


OTTER, YAK = {"word": "otter", "hint": "It swims"}, {"word": "yak", "hint": "It grunts"}


@pytest.mark.parametrize(
    "content",
    [
        {"Wet": [OTTER], "Dry": [YAK]},
        {"title": "Pets", "Wet": [{"term": "otter"}], "Dry": [{"term": "yak"}]},
        {"Wet": [OTTER], "Dry": [{"word": "yak"}]},
        {"easy": {"Wet": [OTTER]}, "hard": {"Dry": [YAK]}},
        [{"name": "Wet", "words": [OTTER]}, {"name": "Dry", "words": [YAK]}],
        [{"language": "en", "categories": [{"category": "Pets", "words": ["otter", "yak"]}]}],
        {"packs": [{"levels": [{"items": [OTTER | {"like": [{"word": "mink"}]}, YAK]}]}]},
    ],
)
def test_records_inside_groups(tmp_path, content):
    warnings.filterwarnings("ignore", ".*from the lists under")
    assert words_in(write_json(tmp_path / "words.json", content)) == {"otter", "yak"}


def test_what_a_word_holds_is_not_played_in_its_place(tmp_path):
    path = write_json(tmp_path / "words.json", [OTTER | {"like": [{"word": "mink"}]}])
    with pytest.raises(GuessGymError, match="expected a single value"):
        load_words(path)


RANKED = "1 900 otter noun\n2 800 swim verb\n3 70 wet adjective\n"
THREE = {"otter", "swim", "wet"}


def test_lines_are_split_at_spaces_as_at_commas(tmp_path):
    nouns = RANKED.replace("verb", "noun").replace("adjective", "noun")
    assert words_in(write(tmp_path / "a.txt", nouns)) == THREE
    assert words_in(write(tmp_path / "b.txt", "rank  count word class\n" + RANKED)) == THREE
    assert words_in(write(tmp_path / "c.txt", '"otter" 9\n"swim" 8\n"wet" 7')) == THREE


def test_two_columns_that_could_be_the_words_name_the_argument(tmp_path):
    path = write(tmp_path / "a.txt", RANKED)
    with pytest.raises(GuessGymError, match=r"columns 3, 4 could be the words.*column="):
        load_words(path)
    assert words_in(path, column=3) == THREE
    with pytest.warns(GuessGymWarning, match="took column 3; .* column="):
        assert words_in(write(tmp_path / "a.csv", RANKED.replace(" ", ","))) == THREE


@pytest.mark.parametrize(
    "text", ["cat\nice cream\nhot dog\nsea lion\nemu", "cat 3\nice cream 2\nemu 1"]
)
def test_a_phrase_gives_no_fragment(tmp_path, text):
    with pytest.warns(GuessGymWarning, match="skipped.*ice cream"):
        assert words_in(write(tmp_path / "a.txt", text)) == {"cat", "emu"}


@pytest.mark.parametrize("sign", ["/90 -> ", "/VB -> ", " -> ", "\t->\t", "/90,", " = ", " – "])
def test_a_list_of_forms_gives_its_headwords(tmp_path, sign):
    text = f"walk{sign}walked,walks\ngo{sign}went,goes,gone\ncat{sign}cats\n"
    assert words_in(write(tmp_path / "a.txt", text)) == {"walk", "go", "cat"}


PAIRS = "Week 3,\nBeast,Fruit\notter,plum\nyak,\nmole,lime"


@pytest.mark.parametrize(
    ("text", "column"),
    [
        (PAIRS, "fruit"),
        (PAIRS, 2),
        (PAIRS.lower(), "Fruit"),
        ("word,other\ncat,plum\ndog,lime", "other"),
        ('{"beast": ["yak"], "fruit": ["plum", "lime"]}', "fruit"),
        ('{"beast": ["yak"], "fruit": ["plum", "lime"]}', 2),
        ('[{"word": "yak", "food": "plum"}, {"word": "emu", "food": "lime"}]', "food"),
        ("fruit\nplum\nlime", "fruit"),
    ],
)
def test_a_column_by_name_or_number(tmp_path, text, column):
    assert words_in(write(tmp_path / "a.csv", text), column=column) == {"plum", "lime"}


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("fruits", "did you mean 'Fruit'"),
        (3, "unknown column 3"),
        (0, "at least 1, not 0"),
        ([1], "column.*whole number"),
    ],
)
def test_a_column_that_is_not_there(tmp_path, column, message):
    with pytest.raises(GuessGymError, match=message):
        load_words(write(tmp_path / "a.csv", PAIRS), column=column)


def test_a_word_is_not_taken_for_the_heading_that_was_asked_for(tmp_path):
    with pytest.warns(GuessGymWarning, match="found no column 'name'"):
        assert len(words_in(write(tmp_path / "a", "cat\nname\ndog"), column="name")) == 3


def test_every_word_file_of_a_game_is_read_as_stated(tmp_path, cli):
    words = write(tmp_path / "a.csv", "en;pl\nhorse;koń\nfrog;żaba".encode("iso8859-2"))
    test = write(tmp_path / "b.txt", "łoś".encode("iso8859-2"))
    saved = {"encoding": "iso8859-2", "column": "pl"}
    with pytest.warns(GuessGymWarning, match=r"b\.txt: found no column 'pl', so took the only one"):
        env = gym.make("guessgym/Hangman-v0", words=words, test_words=test, split="test", **saved)
    assert (env.unwrapped.setup.known.words, env.unwrapped.words) == (("koń", "żaba"), ("łoś",))
    shown = cli("inspect", "words", words, "--encoding", "iso8859-2", "--column", "pl", "--json")
    assert json.loads(shown.out)["words"] == ["koń", "żaba"]


def test_categories_that_repeat_are_still_categories(tmp_path):
    text = "Easy,Medium,Hard\n" + "cat,garden,rhythm\ndog,pencil,sphinx\n" * 3
    with pytest.warns(GuessGymWarning, match="took the words under"):
        assert len(words_in(write(tmp_path / "a.csv", text))) == 6


@pytest.mark.parametrize(
    "text",
    [
        "[otter, heron, stoat]",
        "['otter', 'heron', 'stoat']\n",
        'WORDS = (\n    "otter",\n    "heron",\n    "stoat",\n)\n',
        "{otter;heron;stoat}",
    ],
)
def test_a_list_in_brackets(tmp_path, text):
    assert words_in(write(tmp_path / "a.txt", text)) == {"otter", "heron", "stoat"}


@pytest.mark.parametrize(
    ("text", "played", "notice"),
    [
        ("[otter, heron, stoat", "heron stoat", r"skipped 1 entry.*'\[otter'"),
        ("otter, 7, heron", "otter heron", "skipped 1 entry"),
        ("x-ray, heron, b2b", "heron", "skipped 2 entries"),
        ("otter - heron - stoat", "otter heron stoat", "skipped 1 entry"),
        ("x-ray,heron\nb2b,yak\nfig,emu", "heron yak emu", "left out 3 entries.*'fig'"),
        ("otter\nheron, stoat\nyak, emu\nfig\nowl", "otter fig owl", "skipped 2 entries"),
        ("otter, yak\nheron, stoat\nfig\nowl", "otter heron fig owl", "left out 2 entries"),
        ('{"a": ["dog", null, true], "b": ["ice cream"], "c": ["fig"]}', "dog fig", "skipped 2 "),
    ],
)
def test_no_entry_is_dropped_uncounted(tmp_path, text, played, notice):
    with pytest.warns(GuessGymWarning, match=notice):
        assert words_in(write(tmp_path / "a.txt", text)) == set(played.split())


@pytest.mark.parametrize(
    "text",
    [
        "OTTER a river animal\nFIG a soft sweet fruit\nYAK an ox",
        "OTTER a word for a river animal\nFIG a soft, sweet fruit\nYAK an ox; hairy, wild",
        "OTTER an animal, wet [n -S]\nFIG a fruit\nYAK an ox, hairy, wild [n -S]",
        "OTTER <otter=n> [n]\nFIG a soft fruit [n FIGS]\nYAK <yak=v> [v]",
        "OTTER a river animal\nFIG\nYAK an ox",
    ],
)
def test_words_with_definitions(tmp_path, text):
    path = write(tmp_path / "a.txt", text)
    with pytest.raises(GuessGymError, match="column="):
        load_words(path)
    assert words_in(path, column=1) == {"otter", "fig", "yak"}
    numbered = "".join(f"{rank}. {line}\n" for rank, line in enumerate(text.split("\n"), 1))
    warnings.filterwarnings("ignore", ".*though most lines are shorter")
    assert words_in(write(tmp_path / "b.txt", numbered), column=2) == {"otter", "fig", "yak"}
    headed = write(tmp_path / "c.txt", f"word meaning\n{text}")
    assert words_in(headed, column="word") == {"otter", "fig", "yak"}


@pytest.mark.parametrize(
    ("text", "column", "played"),
    [
        ("OTTER an animal, wet\nFIG a fruit, soft", 1, "otter fig"),
        ("WORD a unit of speech\nFIG a fruit", 1, "word fig"),
        ("a river animal, otter\na soft fruit, fig", 2, "otter fig"),
        ("OTTER\tan animal, wet\nFIG\ta fruit, soft", 1, "otter fig"),
        ("otter - an animal\nfig - a fruit\nyak an ox", 1, "otter fig yak"),
        ("Otter - otter\nFeige - fig", 2, "otter fig"),
    ],
)
def test_a_column_is_that_field_of_every_line(tmp_path, text, column, played):
    assert words_in(write(tmp_path / "a.txt", text), column=column) == set(played.split())


def test_a_few_longer_lines_are_named_with_or_without_a_column(tmp_path):
    path = write(tmp_path / "a.txt", "cat\nyak an ox\ndog")
    with pytest.warns(GuessGymWarning, match="skipped 1 entry.*set column=1"):
        assert words_in(path) == {"cat", "dog"}
    with pytest.warns(GuessGymWarning, match="split 'yak an ox' at spaces"):
        assert words_in(path, column=1) == {"cat", "yak", "dog"}
    with pytest.warns(GuessGymWarning, match="found no column 2"):
        assert words_in(path, column=2) == {"cat", "dog"}


@pytest.mark.parametrize("ranks", ["124", "123", "113", "019"])
def test_ranks_may_have_gaps_and_ties(tmp_path, ranks):
    text = "{} 90.5 otter\n{} 40.1 heron\n{} 7.5 vole".format(*ranks)
    counts = read_counts(write(tmp_path / "a.txt", text), None, None)
    assert counts == {"otter": 90.5, "heron": 40.1, "vole": 7.5}


def test_counts_in_rising_order_are_no_ranks(tmp_path):
    path = write(tmp_path / "a.txt", "1 otter\n1 heron\n2 vole")
    assert read_counts(path, None, None) == {"otter": 1, "heron": 1, "vole": 2}
