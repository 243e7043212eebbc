"""A pytest plugin. The root has an `__init__.py`, which pytest would import under the folder's
name: a second copy of the package, or in an unpacked sdist an error."""

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path, parent):
    return pytest.Dir.from_parent(parent, path=path)
