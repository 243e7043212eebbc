"""Reads the words of an installed NLTK corpus."""

import importlib
import warnings

from ..errors import GuessGymError, unknown


def corpus_entries(name: str) -> list[str]:
    """Its distinct tokens."""
    from nltk.corpus.reader import CorpusReader
    from nltk.corpus.util import LazyCorpusLoader

    # `type`, since `isinstance` may look into a lazy corpus and so load it.
    corpora = {
        key: value
        for key, value in vars(importlib.import_module("nltk.corpus")).items()
        if issubclass(type(value), LazyCorpusLoader | CorpusReader)
    }
    if name not in corpora:
        raise unknown("NLTK corpus", name, sorted(corpora))
    try:
        with warnings.catch_warnings(record=True, action="always") as refusals:
            return [
                token for token in dict.fromkeys(corpora[name].words()) if isinstance(token, str)
            ]
    except LookupError as error:
        # NLTK passes over files that other accounts can write to, and only warns of why.
        for refusal in refusals:
            if refusal.category is RuntimeWarning:
                raise _unreadable(name, refusal.message) from None
        raise GuessGymError(
            f"the NLTK corpus {name} is not installed; run python -m nltk.downloader "
            f"{_missing_resource(error) or name}, or point NLTK_DATA at a folder that holds it"
        ) from None
    except (AttributeError, TypeError):
        raise GuessGymError(f"the NLTK corpus {name} has no list of words") from None
    except Exception as error:  # Each corpus has a reader with errors of its own.
        raise _unreadable(name, error) from None


def _unreadable(name: str, reason: object) -> GuessGymError:
    return GuessGymError(f"cannot read the NLTK corpus {name}: {' '.join(str(reason).split())}")


def _missing_resource(error: LookupError) -> str:
    """A corpus may be installed under another name, or need a second download."""
    return str(error).partition("nltk.download('")[2].partition("'")[0]
