import os
import tracemalloc
import zipfile

import pytest
from data_files import ENCODINGS, write, write_json, write_workbook
from hypothesis import given
from hypothesis import strategies as st

from guessgym import GuessGymError
from guessgym.envs.guess_who.board_sources import load_board
from guessgym.envs.hangman.word_sources import load_words
from guessgym.envs.readers import files, workbooks
from guessgym.envs.readers.table import MOST_ROWS
from guessgym.envs.readers.text import read_text

pytestmark = pytest.mark.filterwarnings("ignore::guessgym.GuessGymWarning")


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_text_reads_alike_however_saved(tmp_path, encoding, end):
    path = write(tmp_path / "a", f"Größe{end}niño{end}".encode(encoding))
    assert read_text(path) == "Größe\nniño\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_mark_counts_for_more_than_a_stated_encoding(tmp_path, encoding):
    path = write(tmp_path / "a", "\ufeffслово\nчай\n一二".encode(encoding))
    assert load_words(path).words == load_words(path, "cp1250").words == ("一二", "чай")


@pytest.mark.parametrize(
    ("encoding", "text", "line"),
    [
        ("cp1254", "kedi\nkuş\n", 2),
        ("cp1252", "tea\r\n" * 60_000 + "café", 60_001),
        ("cp850", "fig\rbär", 2),
        ("koi8-r", "молоко\nчай", 1),
        ("shift-jis", "ねこ\nいぬ", 1),
        ("utf-16-le", "cat\ndog", 1),
        ("utf-16-be", "чай\nсок", 1),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_no_encoding_is_guessed(tmp_path, encoding, text, line):
    path = write(tmp_path / "a", text.encode(encoding))
    for load in load_words, load_board:
        with pytest.raises(GuessGymError, match=f"line {line} .*encoding=.*cp1252.*as UTF-8"):
            load(path)
    with pytest.raises(GuessGymError, match=f"a: line {line} [^=]*save it as UTF-8"):
        read_text(path)
    assert set(load_words(path, encoding).words) == set(text.split())


@pytest.mark.filterwarnings("error::guessgym.GuessGymWarning")
def test_a_stated_encoding_is_obeyed_without_a_notice(tmp_path):
    path = write(tmp_path / "a", "koń\n".encode("cp1250"))
    assert load_words(path, "Windows-1250").words == ("koń",)
    assert load_words(path, "latin-1").words == ("koñ",)
    for encoding, message in [
        ("utf-8", "line 1 is not utf-8 text; set encoding="),
        ("polish", "unknown encoding 'polish'"),
        ("zip", "unknown encoding 'zip'"),
        (1250, "encoding must be a name"),
    ]:
        with pytest.raises(GuessGymError, match=message):
            load_words(path, encoding)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"apple\nbanana\ncherry\x00\ndamson\nelder\n", "line 3 holds"),
        (bytes(range(256)) * 4, "not UTF-8 text"),
    ],
)
def test_text_that_would_be_misread_is_refused(tmp_path, content, message):
    with pytest.raises(GuessGymError, match=message):
        read_text(write(tmp_path / "a", content))


def test_unreadable_paths(tmp_path):
    for path, message in [(tmp_path / "no", "no such file"), (tmp_path, "directory")]:
        with pytest.raises(GuessGymError, match=message):
            read_text(path)
    with pytest.raises(GuessGymError, match="limit"):
        read_text(write(tmp_path / "a", "x" * 11), most_bytes=10)


@pytest.mark.parametrize("load", [load_words, load_board])
def test_a_huge_file_is_refused_unread(tmp_path, load):
    path = write(tmp_path / "huge.csv", "")
    os.truncate(path, 2**30)
    tracemalloc.start()
    try:
        with pytest.raises(GuessGymError, match=r"limit of \d+ MB"):
            load(path)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "a\n" * (MOST_ROWS + 1), "2,000,000 rows"),
        ("a.json", "[" + '"a",' * (MOST_ROWS + 1) + '"a"]', "2,000,000 rows"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '["a",\n"b",]', "line 2 is not valid JSON"),
        ("a.json", '["\\ud800"]', "not valid Unicode"),
        ("a.json", '{"cats": ["a"], "dogs": {"b": 1}}', "cannot tell which"),
        ("a.csv", 'a,1\nb,"2\nc,3\nd,4\n', "row 2 has a quotation mark"),
        ("a.csv", 'a,1\nb,"2\nc,3\nd,"4\ne,5', "row 2 has a quotation mark"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", "save it as"),
        ("a.xlsx", b"PK\x03\x04 cut short", "not a readable .xlsx"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_bad_files_name_themselves_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(GuessGymError, match=f"{name}.*{message}"):
        load_words(write(tmp_path / name, content))


def test_a_workbook_is_judged_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "_MOST_UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2**21)
    with pytest.raises(GuessGymError, match="unpacks to more"):
        load_words(tmp_path / "a.xlsx")


def test_formulas_give_their_saved_results(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", Words=[["cat"], ['=LOWER("DOG")'], ["emu"]])
    with pytest.raises(GuessGymError, match="cell A2 has no saved result"):
        load_words(path)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            content = old.read(name).replace(b'<c r="A2">', b'<c r="A2" t="str">')
            new.writestr(name, content.replace(b"<v />", b"<v>dog</v>"))
    assert load_words(tmp_path / "b.xlsx").words == ("cat", "dog", "emu")


@pytest.mark.parametrize("settling_seconds", [0, 1000])
def test_a_file_is_read_once_until_it_changes(tmp_path, monkeypatch, settling_seconds):
    monkeypatch.setattr(files, "_SETTLING_SECONDS", settling_seconds)
    path = write(tmp_path / "a.txt", "cat\ndog\n")
    assert load_words(path) is load_words(str(path))
    before = path.stat()
    write(path, "cow\nhen\n")
    # A file that has settled shows its change by its time; a new one may not.
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns - (settling_seconds == 0)))
    assert load_words(path).words == ("cow", "hen")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def assert_result_or_our_error(path):
    for load in (load_words, load_board):
        try:
            assert len(load(path)) > 0
        except GuessGymError as error:
            assert path.name in str(error)  # noqa: PT017


CELLS = ["name", "Word", "Count", "trait", "Total", "id", "Al", "bo", "yes", "no", "X", "F", "m"]
CELLS += ["0", "1", "2", "²", "1,5", "1.234", "1e9", "#N/A", "", "", " ", '"', "---", "\u200b"]
cells = st.sampled_from(CELLS) | st.text(max_size=3)
json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | cells,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["words", "data", "columns", *CELLS]), inner, max_size=4)
    ),
    max_leaves=16,
)


@given(st.binary(max_size=60), st.sampled_from([b"", b"\xff\xfe", b"\xef\xbb\xbf", b"PK\x03\x04"]))
def test_fuzz_bytes(folder, content, start):
    assert_result_or_our_error(write(folder / "fuzz.csv", start + content))


@given(st.data(), st.integers(0, 4), st.sampled_from(",;\t "))
def test_fuzz_tables(folder, data, width, delimiter):
    rows = st.lists(cells, min_size=width, max_size=width or 4).map(delimiter.join)
    text = "\n".join(data.draw(st.lists(rows, max_size=7)))
    assert_result_or_our_error(write(folder / "fuzz.csv", text))


@given(json_values)
def test_fuzz_json(folder, content):
    assert_result_or_our_error(write_json(folder / "fuzz.json", content))


@given(st.data())
def test_fuzz_damaged_workbooks(folder, data):
    sound = folder / "sound.xlsx"
    if not sound.exists():
        write_workbook(sound, Board=[["name", "hat"], ["Al", True], ["Bo", 0.0]])
    with zipfile.ZipFile(sound) as old, zipfile.ZipFile(folder / "fuzz.xlsx", "w") as new:
        damaged = data.draw(st.sampled_from(["xl/worksheets/sheet1.xml", "xl/workbook.xml"]))
        for name in old.namelist():
            content = bytearray(old.read(name))
            if name == damaged:
                content[data.draw(st.integers(0, len(content) - 1))] = data.draw(
                    st.integers(32, 126)
                )
            new.writestr(name, content)
    assert_result_or_our_error(folder / "fuzz.xlsx")
