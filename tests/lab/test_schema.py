"""The schema, read by an independent validator, agrees with the simulator's own loader."""

import json
import subprocess

import pytest
from jsonschema import Draft202012Validator

from helpers import ROOT

SCHEMA = json.loads((ROOT / "configs/schema.json").read_text())


def spellings(value):
    """Every way to write each single setting of a nested configuration."""
    for key, inner in value.items():
        yield {key: inner}
        if isinstance(inner, dict):
            for rest in spellings(inner):
                yield {key: rest}
                yield {f"{key}.{name}": leaf for name, leaf in rest.items()}


def test_every_setting_may_be_nested_dotted_or_both(simulator):
    Draft202012Validator.check_schema(SCHEMA)
    validator = Draft202012Validator(SCHEMA)
    defaults = json.loads(subprocess.check_output([simulator, "config"], timeout=60))
    configurations = list(spellings(defaults))
    assert {"cache": {"l2.ways": defaults["cache"]["l2"]["ways"]}} in configurations
    assert [one for one in configurations if not validator.is_valid(one)] == []


@pytest.mark.parametrize(
    ("configuration", "valid"),
    [
        ({"mesh.width": 4}, True),
        ({"cache.l2": {"ways": 4}}, True),
        ({"os": {"backend_costs.mcs-tp": {"switch_cycles": 9}}}, True),
        ({"sync.overrides.pool.lock": "mcs"}, True),
        ({"sync": {"overrides.m": None}}, True),
        ({"mesh.width": 33}, False),
        ({"mesh.widht": 4}, False),
        ({"mesh_width": 4}, False),
        ({"mesh.width.more": 4}, False),
        ({"cache.l2": {"wyas": 4}}, False),
        ({"sync.overrides.m": "futx"}, False),
    ],
    ids=str,
)
def test_the_schema_and_the_loader_agree(simulator, tmp_path, configuration, valid):
    path = tmp_path / "chip.json"
    path.write_text(json.dumps(configuration))
    loaded = subprocess.run(
        [simulator, "config", "--config", path], capture_output=True, timeout=60
    )
    assert loaded.returncode == (0 if valid else 2)
    assert Draft202012Validator(SCHEMA).is_valid(configuration) == valid
