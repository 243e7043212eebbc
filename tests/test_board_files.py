import json

import numpy as np
import pytest
from data_files import ENCODINGS, delimited, write, write_json, write_workbook
from hypothesis import given
from hypothesis import strategies as st

import guessgym
from guessgym import GuessGymError, GuessGymWarning
from guessgym.envs.guess_who import Board, load_board, random_board
from guessgym.envs.guess_who.setup import guess_who_setup

pytestmark = pytest.mark.filterwarnings("error::guessgym.GuessGymWarning")

NAMES, TRAITS = ["Ann", "Jörg", "Cleo", "Dan"], ["hat", "red cheeks", "beard"]
HAS = [[1, 0, 0], [0, 0, 0], [1, 1, 0], [0, 1, 1]]
CLEAN = Board(NAMES, TRAITS, HAS)
RECORDS = {name: dict(zip(TRAITS, map(bool, row))) for name, row in zip(NAMES, HAS)}  # noqa: B905
LISTED = {name: [trait for trait in row if row[trait]] for name, row in RECORDS.items()}


def rows(yes="yes", no="no", corner="name"):
    body = (
        [name, *(yes if cell else no for cell in row.values())] for name, row in RECORDS.items()
    )
    return [[corner, *TRAITS], *body]


@pytest.fixture
def read(tmp_path):
    return lambda text: load_board(write(tmp_path / "board.csv", text))


def with_column(values, heading="x1", other=("no", "yes")):
    """A board whose other columns tell the characters apart."""
    body = (
        [f"P{n}", *(other[n >> bit & 1] for bit in range(3)), value]
        for n, value in enumerate(values.split("|"))
    )
    return delimited([["name", "a1", "a2", "a3", heading], *body], ";")


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "style", ["TRUE|false", "T|F", " Yes | nO", "1|0", "1.0|0.0", "X|", "y| ", "✓|-", "ja|nein"]
)
def test_ways_to_say_yes_and_no(read, delimiter, style):
    assert read(delimited(rows(*style.split("|")), delimiter)) == CLEAN


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encodings(read, encoding):
    assert read(delimited(rows(), ";", "\r\n").encode(encoding)) == CLEAN


@pytest.mark.parametrize("style", [("yes", "no"), ("X", "")])
@pytest.mark.parametrize("corner", ["Name", "Kind", ""])
@pytest.mark.parametrize(
    "change",
    [
        lambda table: [["Class 4B"], [], *table],
        lambda table: [["Class 4B", "spring"], ["", "", "", ""], *table, ["", "", "", ""]],
        lambda table: [line for row in table for line in (row, [])],
        lambda table: [["", *row, ""] for row in table],
        lambda table: [table[0], *([*row, ""] for row in table[1:])],
        lambda table: [*table[:3], table[0], *table[3:]],
    ],
)
def test_layouts(read, style, corner, change):
    assert read(delimited(change(rows(*style, corner)))) == CLEAN


def test_a_trait_is_not_taken_for_the_names(read):
    board = read("alias,student,role\nAnn,yes,person\nBo,no,person\nCy,no,pupil")
    assert (board.names, board.traits) == (("Ann", "Bo", "Cy"), ("student", "role = person"))


def test_names_need_not_come_first(read):
    assert read(delimited([*row[1:], row[0]] for row in rows())) == CLEAN
    assert read(delimited([n or "", *row] for n, row in enumerate(rows()))) == CLEAN


@pytest.mark.parametrize(
    "content",
    [
        [{"name": name, **row} for name, row in RECORDS.items()],
        {"title": "4B", "characters": [{"name": n, "traits": r} for n, r in RECORDS.items()]},
        [{"name": name, "traits": traits} for name, traits in LISTED.items()],
        RECORDS,
        LISTED,
        rows(True, False),
        {column[0]: column[1:] for column in zip(*rows(1, 0), strict=True)},
    ],
)
def test_json(tmp_path, content):
    assert load_board(write_json(tmp_path / "board.json", content)) == CLEAN


@pytest.mark.parametrize("style", [(True, False), (1, 0), ("x", None)])
def test_workbooks(tmp_path, style):
    path = write_workbook(tmp_path / "board.xlsx", Board=[["Class 4B"], [], *rows(*style)])
    assert load_board(path) == CLEAN


@pytest.mark.parametrize(
    ("table", "notice"),
    [
        ([*rows("X", ""), [], ["Made in March"]], "'Made in March' for a footer"),
        ([*rows(1, 0), ["Total", 2, 2, 1]], "'Total' for a footer"),
        ([[n or "id", *row] for n, row in enumerate(rows())], "no questions of 'id'"),
        ([[*row, f"{row[0]}.png" if n else "Photo"] for n, row in enumerate(rows())], "'Photo'"),
        ([[*row, "4B" if n else "class"] for n, row in enumerate(rows())], "all are alike"),
        (list(zip(*rows(corner="Trait"), strict=True)), "columns for characters"),
    ],
)
def test_what_is_left_out_gets_a_notice(read, table, notice):
    with pytest.warns(GuessGymWarning, match=notice):
        assert read(delimited(table)) == CLEAN


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("red|Black|RED |grey", {"x1 = black": "0100", "x1 = grey": "0001", "x1 = red": "1010"}),
        ("male|female|male|male", {"x1 = female": "0100"}),
        ("F|F|F|M", {"x1 = f": "1110"}),
        ("X|Y|Y|X", {"x1 = x": "1001"}),
        ("cap||beret|", {"x1 = beret": "0010", "x1 = cap": "1000"}),
        ("x1||X1|", {"x1": "1010"}),
        ("|||", {"x1": "0000"}),
        ("no|no|long|short", {"x1 = long": "0010", "x1 = no": "1100", "x1 = short": "0001"}),
        ("9|10|100|9", {"x1 > 9": "0110", "x1 > 10": "0010"}),
        ("1,8|1,75|1,80|-2", {"x1 > -2": "1110", "x1 > 1.75": "1010"}),
        ("1.200,5|950|950|950", {"x1 > 950": "1000"}),
        ("0|3|2|1", {"x1 > 0": "0111", "x1 > 1": "0110", "x1 > 2": "0100"}),
    ],
)
def test_columns_become_questions(read, values, expected):
    board = read(with_column(values))
    made = zip(board.traits[3:], board.has.T[3:].astype(int), strict=True)
    assert {label: "".join(map(str, answers)) for label, answers in made} == expected


def test_a_heading_can_declare_its_column(read):
    board = read(with_column("yes|no|maybe|no", "pets (category)"))
    assert board.traits[3:] == ("pets = maybe", "pets = no", "pets = yes")
    board = read(with_column("0|1|2|0", "pets (number)", other="01"))
    assert board.traits[3:] == ("pets > 0", "pets > 1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_column("yes|no|maybe|no"), "row 4, column 'x1': 'maybe' is neither yes nor no"),
        (with_column("no|no|yse|no"), "row 4, column 'x1': 'yse'"),
        (with_column("T|F|?|?"), "row 4, column 'x1': '\\?'"),
        (with_column("Y||?|"), "row 4, column 'x1': '\\?'"),
        (with_column("1|0|2|0", other="01"), "row 4, column 'x1': '2' is neither"),
        (with_column("yes|no||no"), "row 4, column 'x1': blank"),
        (with_column("30|41|old|52"), "row 4, column 'x1': 'old' is not a number"),
        (with_column("30|41||52"), "row 4, column 'x1': a blank is not a number"),
        (with_column("950|1.200|30|40"), "row 3, column 'x1': cannot tell decimal marks"),
        (with_column("red|#N/A|red|grey"), "row 3, column 'x1': '#N/A'"),
        (with_column("red|red|red|grey", "A1"), "2 columns are headed 'a1'"),
        (with_column("red|red|red|grey", ""), "column 5, which has no heading"),
        (delimited([*rows(), ["ann", "yes", "yes", "yes"]]), "name 'ann' in rows 2 and 6"),
        (delimited([*rows(), ["", "yes", "yes", "yes"]]), "row 6 has no name"),
        (delimited([*rows("X", ""), ["Eve", "X"]]), "row 6 .'Eve'. has 2 cells"),
        (delimited([*rows(), ["Eve", *["yes"] * 4]]), "row 6 .'Eve'. has 5 cells"),
        (delimited([*rows(), ["Eve", "yes", "no", "no"]]), "apart: 'Ann', 'Eve'"),
        (delimited(rows()[1:]), "row 1 looks like a character"),
        (delimited(rows("X", "")[1:]), "looks like a character"),
        (delimited(rows()[:2]), "at least two characters"),
        ("Ann\nBo\nCleo\n", "only one column"),
        ("\n", "empty"),
        ("name,n\n" + "".join(f"P{n},{n}\n" for n in range(1001)), "limit of 1,000 characters"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_board_says_where(read, text, message):
    with pytest.raises(GuessGymError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("clasic", "did you mean 'classic'"),
        ("missing.csv", "no such file"),
        (7, "not 7"),
        ("random:100", "characters=100"),
        ("random:sed=1", "did you mean 'seed'"),
        ("random:characters=9,traits=3", "takes at least 4"),
        ("random:characters=1001", "from 2 to 1,000"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(GuessGymError, match=message):
        load_board(source)


@pytest.mark.parametrize(
    ("names", "has", "message"),
    [
        ("aa", [[0], [1]], "duplicate name 'a'"),
        ("a ", [[0], [1]], "not blank"),
        ("ab", [[0, 1], [1]], "2 rows of 1"),
        ("ab", [["no"], ["yes"]], "true or false"),
    ],
)
def test_a_board_made_in_code_is_checked(names, has, message):
    with pytest.raises(GuessGymError, match=message):
        Board(names, ["hat"], has)


@given(st.integers(2, 70), st.integers(0, 4), st.integers(0, 99))
def test_random_boards(characters, spare_traits, seed):
    traits = (characters - 1).bit_length() + spare_traits
    board = random_board(characters, traits, seed)
    assert len(np.unique(board.has, axis=0)) == characters
    assert (board.has.any(axis=0) & ~board.has.all(axis=0)).tolist() == [True] * traits
    assert board == load_board(f"random:characters={characters},traits={traits},seed={seed}")


def test_seeds_give_different_boards():
    assert len({random_board(seed=seed) for seed in range(20)}) == 20


@pytest.mark.parametrize("agent", ["naive", "greedy", "greedy-static", "binary-search"])
@pytest.mark.parametrize("characters", [65, 1000])
def test_large_boards_play(agent, characters):
    arguments = {"opponent": None, "name_questions": agent == "binary-search", "episodes": 20}
    board = f"random:characters={characters},traits=30"
    assert guessgym.evaluate(agent, "guessgym/GuessWho-v0", board=board, **arguments).win_rate == 1


@pytest.mark.parametrize(("name", "questions"), [("rao", 21), ("wegmandaniel", 15), ("byui", 52)])
def test_public_boards_play(outside_data, name, questions):
    path = outside_data / "boards" / f"{name}.csv"
    assert load_board(path).has.shape == (24, questions)
    result = guessgym.evaluate("greedy", "guessgym/GuessWho-v0", board=path, opponent=None)
    assert (result.win_rate, result.mean_questions < 5) == (1, True)


def test_inspect_board(tmp_path, cli):
    path = write(tmp_path / "board.csv", delimited([["Class [b]4B"], *rows()]))
    shown = cli("inspect", "board", path)
    for part in ("commas", "'Class [b]4B'", "Characters (4)", "red cheeks", "'Cleo', 'Dan'"):
        assert part in shown.out
    content = json.loads(cli("inspect", "board", path, "--json").out)
    assert (content["characters"], content["questions"]["beard"]) == (NAMES, ["Dan"])


GROUPED = "Question,Attribute,Ada,Ben,Cy\nHair,Red,X,,\nHair,Black,,X,X\nOther,Hat,,X,"


def with_totals(text):
    return "\n".join(f"{row},{row.count('X') or 'Total'}" for row in text.split("\n"))


@pytest.mark.parametrize(
    "text",
    [
        GROUPED,
        with_totals(GROUPED),
        with_totals(GROUPED) + "\nTotal,,1,2,1,4",
        with_totals(GROUPED.replace("Attribute", "Which")),
        GROUPED.replace("Attribute", ""),
        GROUPED.replace("\n", ",Notes\n", 1).replace(",\n", ",,dyed\n").replace("X\n", "X,\n")
        + ",",
        GROUPED.replace("Question", "Category"),
        GROUPED.replace("Hair,Black", ",Black"),
        GROUPED.replace("Hair,", ",").replace("\n", "\nHair,,,,\n", 1),
        "Class 4B\n\n," + GROUPED.replace("\n", "\n,"),
        with_totals("Trait,Ada,Ben,Cy\nHair Red,X,,\nHair Black,,X,X\nOther Hat,,X,"),
    ],
)
def test_characters_as_columns_beside_grouped_traits(read, text):
    traits, has = ["Hair Red", "Hair Black", "Other Hat"], [[1, 0, 0], [0, 1, 1], [0, 1, 0]]
    with pytest.warns(GuessGymWarning, match="columns for characters"):
        assert read(text) == Board(["Ada", "Ben", "Cy"], traits, has)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Hat,,X,", "Hat,no,yes,maybe", r"row 6, column 5 .'Cy'.: 'maybe' is neither"),
        ("Cy", "ada", "name 'ada' in columns 3 and 5"),
        ("Ben", "", "column 4 has no name in row 3"),
        ("Black", "Red", "2 rows are headed 'hair red'"),
    ],
)
def test_messages_give_the_files_own_rows_and_columns(read, old, new, message):
    with pytest.raises(GuessGymError, match=message):
        read("Class 4B\n\n" + GROUPED.replace(old, new))


@pytest.mark.parametrize("style", [(1, 0), (True, False), ("yes", "no"), ("X", None)])
def test_a_list_of_answers_gives_a_question_a_position(tmp_path, style):
    listed = {name: answers for name, *answers in rows(*style)[1:]}
    records = [{"name": name, "traits": answers} for name, answers in listed.items()]
    for content in (listed, records):
        board = load_board(write_json(tmp_path / "board.json", content))
        assert board == Board(NAMES, ["traits 1", "traits 2", "traits 3"], HAS)


@pytest.mark.parametrize(
    ("lists", "traits"),
    [
        ([[170, 3], [180, 3], [170, 5]], ("traits 1 > 170", "traits 2 > 3")),
        ([["red", True], ["red", False], ["grey", False]], ("traits 1 = grey", "traits 2")),
        ([[7], [7, 12], []], ("7", "12")),
    ],
)
def test_other_lists_without_traits_names(tmp_path, lists, traits):
    path = write_json(tmp_path / "board.json", dict(zip(NAMES, lists, strict=False)))
    assert load_board(path).traits == traits


def test_a_list_of_answers_that_stops_short_is_refused(tmp_path):
    path = write_json(tmp_path / "board.json", {"Al": [1, 0], "Bo": [0], "Cy": [0, 1]})
    with pytest.raises(GuessGymError, match="row 2, column 'traits 2': blank"):
        load_board(path)


def test_characters_in_groups(tmp_path):
    records = [{"name": name, **row} for name, row in RECORDS.items()]
    content = {"title": "4B", "front": records[:2], "back": records[2:]}
    assert load_board(write_json(tmp_path / "board.json", content)) == CLEAN


def test_every_set_of_identical_characters_is_named():
    expected = "apart: 'a', 'c', 'e', 'g', 'i', 'k'; 'b', 'd', 'f', 'h', 'j', 'l'$"
    with pytest.raises(GuessGymError, match=expected):
        Board("abcdefghijkl", ["hat"], [[0], [1]] * 6)


def test_a_name_keeps_the_joiners_that_show(read):
    persian = "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627"
    board = read(f"na\u200dme,hat\n{persian}\u200c,yes\nJö\u200cö\u200brg,no")
    assert board.names == (persian, "Jöörg")


def test_an_x_beside_ticks_is_a_no(read):
    assert read(delimited(rows("✓", "X"))) == CLEAN


def test_a_forms_export_gives_people_and_their_choices(read):
    answers = [
        ["Timestamp", "Your first name", "Last name", "Glasses?", "Pets"],
        ["2024/01/02 10:00:01", "Ada", "Li", "Yes", "Cat, Dog"],
        ["2024/01/02 10:03:01", "Ada", "Wu", "No", "Dog"],
        ["2024/01/02 10:04:01", "Ben", "", "No", ""],
    ]
    with pytest.warns(GuessGymWarning, match="'Timestamp'.*'Pets' for lists"):
        board = read(delimited(answers))
    traits, has = ["Glasses?", "Pets = cat", "Pets = dog"], [[1, 1, 1], [0, 0, 1], [0, 0, 0]]
    assert board == Board(["Ada Li", "Ada Wu", "Ben"], traits, has)


def test_accents_do_not_move_a_name_in_the_alphabet():
    board = Board(["Zoe", "Émile", "adam", "Ben"], TRAITS, HAS)
    labels = guess_who_setup(board, name_questions=True).action_labels[len(TRAITS) :]
    assert labels == ("name after adam", "name after Ben", "name after Émile")


def test_marks_for_a_missing_value_are_blanks(read):
    text = "name,hair,hat\nAda,red,1\nBen,nan,0\nCy,black,0\nDee,NA,1"
    with pytest.warns(GuessGymWarning, match="took 'NA', 'nan' under 'hair' for blanks"):
        assert read(text).traits == ("hair = black", "hair = red", "hat")
    assert "hair = none" in read(text.replace("nan", "none").replace("NA", "None")).traits
    assert "hair = na" in read(text.replace("hair", "hair (category)")).traits


CODES = {"Ada": "011", "Ben": "101", "Cy": "110"}


@pytest.mark.parametrize(
    ("content", "label"),
    [
        ([{"name": name, "code": code} for name, code in CODES.items()], "code = "),
        ({name: [code] for name, code in CODES.items()}, ""),
        (CODES, "traits = "),
    ],
)
def test_codes_in_json_strings_are_not_numbers(tmp_path, content, label):
    expected = Board(list(CODES), [label + code for code in CODES.values()], np.eye(3, dtype=bool))
    assert load_board(write_json(tmp_path / "board.json", content)) == expected


@pytest.mark.parametrize("key", ["key", "name", "trait_type"])
def test_traits_as_pairs_of_key_and_value(tmp_path, key):
    content = [
        {"name": name, "features": [{key: "hat", "value": value}]}
        for name, value in [("Ada", "yes"), ("Ben", "no")]
    ]
    expected = Board(["Ada", "Ben"], ["hat"], [[1], [0]])
    assert load_board(write_json(tmp_path / "board.json", content)) == expected


SIDE = "Question,Attribute,Ada,Ben,Cy,Matches\nHair,Red,X,,,1\nHair,Black,,X,X,2\nOther,Hat,,X,,1"


SIDE_FIRST = "Trait,Matches,Ada,Ben,Cy\nRed,1,X,,\nBlack,1,,X,\nHat,1,,,X"


@pytest.mark.parametrize("text", [SIDE, SIDE.replace("X,X,2", "X,,1"), SIDE_FIRST])
def test_a_side_column_that_counts_the_others_is_left_out(read, text):
    with pytest.warns(GuessGymWarning, match="left out the column 'Matches'"):
        assert read(text).names == ("Ada", "Ben", "Cy")


@pytest.mark.parametrize("cell", ["7", "0.5", "dyed"])
def test_any_other_side_column_is_named(read, cell):
    with pytest.raises(GuessGymError, match=r"column 6 \('Matches'\)"):
        read(SIDE.replace("2", cell))


@pytest.mark.parametrize("traits", ["hat,1,0", "hat,1,", "hat,1,0\npets (number),0,2"])
def test_a_character_with_a_number_of_its_own_is_no_side_column(read, traits):
    with pytest.warns(GuessGymWarning, match="columns for characters"):
        assert read(f"Trait,Ada,Ben\n{traits}").names == ("Ada", "Ben")


def test_a_board_is_no_dictionary(read):
    with pytest.warns(GuessGymWarning, match="columns for characters"):
        board = read("Trait,Ada,Ben\nhair = red,X,\nhair = black,,X\neyes - blue,X,")
    assert board.traits == ("hair = red", "hair = black", "eyes - blue")


def test_a_board_in_a_stated_encoding(tmp_path, cli):
    path = write(tmp_path / "board.csv", "name,hat\nŁukasz,1\nZoń,0".encode("iso8859-2"))
    shown = cli("inspect", "board", path, "--encoding", "iso8859-2", "--json")
    assert json.loads(shown.out)["characters"] == ["Łukasz", "Zoń"]


@pytest.mark.parametrize("heading", ["id", "No.", "Student ID", "userId"])
@pytest.mark.parametrize("ids", [(1, 2, 2), ("a7", "b3", "c1"), (1, "", 3)])
def test_an_id_is_never_a_trait(read, heading, ids):
    text = "{},name,hat,scarf\n{},Ada,yes,no\n{},Ben,no,yes\n{},Cy,no,no".format(heading, *ids)
    with pytest.warns(GuessGymWarning, match=f"no questions of '{heading}'"):
        assert read(text).traits == ("hat", "scarf")


def test_a_trait_is_not_taken_for_an_id(read):
    board = read("name,has ID,eyelid,row\nAda,yes,red,2\nBen,no,red,2\nCy,no,blue,3")
    assert board.traits == ("has ID", "eyelid = blue", "row > 2")


@pytest.mark.parametrize(("yes", "no"), [(True, False), ("yes", "no"), (1, 0)])
def test_an_absent_key_means_no(tmp_path, yes, no):
    ada, ben = {"name": "Ada", "hat": yes}, {"name": "Ben", "hat": no, "scarf": yes}
    board = load_board(write_json(tmp_path / "a.json", [ada, ben, {"name": "Cy"}]))
    assert board == Board(["Ada", "Ben", "Cy"], ["hat", "scarf"], [[1, 0], [0, 1], [0, 0]])
    with pytest.raises(GuessGymError, match="row 3, column 'hat': blank"):
        load_board(write_json(tmp_path / "b.json", [ada, ben, {"name": "Cy", "hat": None}]))


def test_letters_with_a_stroke_stand_with_their_plain_ones():
    names = ["Adam", "Ægir", "Agnes", "Đorđe", "Dov", "Işık", "Isla", "Łukasz", "Luna", "Øyvind"]
    names += ["Pia", "Þór", "Zoe", "Ελένη", "Юля"]
    board = Board(names[::-1], random_board(15, 6).traits, random_board(15, 6).has)
    assert [board.names[row] for row in guess_who_setup(board).alphabetical] == names
