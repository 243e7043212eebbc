"""A run folder mends itself from its cells."""

import pytest
from experiment_files import outputs, small_config

from guessgym import GuessGymError, run_experiment


def test_outputs_that_were_cut_or_zeroed_are_written_again(tmp_path):
    config = small_config(tmp_path)
    folder = run_experiment(config, tmp_path / "out").folder
    intact = outputs(folder)
    for damage in (
        lambda content: content[:-3],
        lambda content: content[: content.rindex(b"\n", 0, -20) + 1],
        lambda content: content[:100] + bytes(64) + content[164:],
    ):
        for name, content in intact.items():
            (folder / name).write_bytes(damage(content)[: -12 if name.endswith("html") else None])
        (folder / "cells/.000001.zip.1234.partial").touch()
        assert run_experiment(config, folder).played == 0
        assert outputs(folder) == intact
        assert not list(folder.rglob("*.partial"))


def test_a_cell_whose_directory_hides_a_part_is_played_again(tmp_path):
    config = small_config(tmp_path)
    first = run_experiment(config, tmp_path / "out")
    cell = first.folder / "cells/000002.zip"
    content = bytearray(cell.read_bytes())
    content[content.index(b"PK\x01\x02") + 33] = 1  # The first entry's comment swallows the rest.
    cell.write_bytes(content)
    again = run_experiment(config, first.folder)
    assert (again.played, again.results) == (1, first.results)


@pytest.mark.parametrize("text", ['title\u00a0= "x"', '\u00a0title = "x"'])
def test_a_no_break_space_in_a_config_is_named(tmp_path, text):
    (tmp_path / "c.toml").write_text(text, encoding="utf-8")
    with pytest.raises(GuessGymError, match=r"line 1.*no-break space"):
        run_experiment(tmp_path / "c.toml", tmp_path / "out")
