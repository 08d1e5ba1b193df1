import pytest

from tests.support.checkout import checkout, own_git_settings


@pytest.fixture(autouse=True)
def _own_git_settings(monkeypatch):
    own_git_settings(monkeypatch)


@pytest.fixture
def repo(tmp_path):
    return checkout(tmp_path / "repo")
