import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, and no run may leave a temporary file behind."""
    (work := tmp_path / "work").mkdir()
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setenv("TMPDIR", str(scratch))
    yield
    assert not [*scratch.glob("bowcli-*"), *work.rglob(".bowcli-*")]
