import os
from pathlib import Path

import pytest

RESULTS = Path(__file__).parent / "frozen/0.1.0/results.json"


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a package with this text before the installed one, for the test's children."""

    def write(name, text):
        (tmp_path / "packages" / name).mkdir(parents=True)
        (tmp_path / "packages" / name / "__init__.py").write_text(text)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "packages"), prepend=os.pathsep)

    return write


@pytest.mark.parametrize("words", [["report", RESULTS, "-o", "page.html"], ["reproduce", "area"]])
def test_drawing_without_matplotlib_says_what_to_install(words, lab, stand_in):
    stand_in("matplotlib", "raise ModuleNotFoundError(name='matplotlib')")
    done = lab(*words)
    assert done.returncode == 1
    assert done.stderr.startswith(f"subutai-lab: {words[0]} needs matplotlib")


@pytest.mark.parametrize("text", ["raise ModuleNotFoundError(name='distributed')", "# Too old."])
def test_a_scheduler_without_a_recent_dask_says_what_to_install(text, lab, queue, stand_in):
    stand_in("distributed", text)
    done = lab("sweep", "--trace", queue, "--scheduler=unused", "--quiet", "--out=out")
    assert done.returncode == 2
    assert done.stderr.startswith("subutai-lab: a scheduler needs Dask distributed 2024.1")
