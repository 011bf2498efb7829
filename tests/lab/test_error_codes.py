"""Errors reach Python with a code, so that nothing depends on the words of a message."""

import json
import os
import pickle
import subprocess

import pytest

import subutai_lab as lab
from subutai_lab.errors import InputError, MisspellingError, StuckError, simulator_error
from subutai_lab.store import Store


@pytest.mark.parametrize(
    ("trace", "settings", "kind", "code"),
    [
        ("queue", {"mesh.width": 0}, InputError, "bad_input"),
        ("queue", {"mesh.widht": 2}, MisspellingError, "unknown_name"),
        ("queue", {"sync.backend": "futx"}, MisspellingError, "unknown_name"),
        ("queue", {"mesh.width": "did you mean"}, InputError, "bad_input"),
        ("queue", {"limits.simulated_ms": 0.001}, StuckError, "time_limit"),
        ("deadlock", {}, StuckError, "deadlock"),
    ],
)
def test_an_exception_has_the_simulators_code(traces, trace, settings, kind, code):
    with pytest.raises(kind) as caught:
        lab.run(traces / f"examples/{trace}.trace", settings)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (type(error), error.code) == (kind, code)


def test_the_code_survives_a_child_process_and_changes_no_message(simulator, traces):
    command = [simulator, "compare", "--json=-", traces / "examples/deadlock.trace"]
    as_text, as_json = (
        subprocess.run(command, capture_output=True, text=True, check=False, env=os.environ | extra)
        for extra in ({}, {"SUBUTAI_ERROR_FORMAT": "json"})
    )
    assert (as_text.returncode, as_text.stdout) == (as_json.returncode, as_json.stdout) == (3, "")
    report = json.loads(as_json.stderr)
    assert (report["format"], report["code"]) == ("subutai-error 1", "deadlock")
    assert as_text.stderr == f"subutai-vp: {report['message']}\n"


def test_a_stored_deadlock_keeps_its_code(tmp_path):
    Store(tmp_path).put("key", simulator_error(3, "deadlock", "they wait"))
    stored = Store(tmp_path).get("key")
    assert (type(stored), stored.code, str(stored)) == (StuckError, "deadlock", "they wait")
