import threading

from guessgym.app import console


def test_a_log_shows_progress_by_time_while_nothing_is_reported(monkeypatch):
    lines, logged = [], threading.Event()
    monkeypatch.setattr(console, "_SECONDS_BETWEEN_LINES", 0.01)
    monkeypatch.setattr(console, "notify", lambda line: (lines.append(line), logged.set()))
    with console.progress("slow"):
        assert logged.wait(60)
    assert lines[0].startswith("slow: working after ")
