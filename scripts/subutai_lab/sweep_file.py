"""A sweep written down as JSON. Its keys are the arguments of `sweep()`."""

from dataclasses import fields
from pathlib import Path

from .errors import InputError
from .files import StrPath, check_format, read_json
from .plan import Plan
from .user_json import Fields, expect

FORMAT = "subutai-sweep-plan 1"


def read_plan(path: StrPath) -> Plan:
    content = read_json(path)
    if "program" in content:
        raise InputError(f"{path} describes a program, not a sweep; name it after -- or --program")
    check_format(content, FORMAT, path)
    known = ["format", *(field.name for field in fields(Plan))]
    file = Fields(content, known, str(path), Path(path).parent)
    vary = file.get("vary", dict) or {}
    return Plan(
        command=expect(content.get("command", "run"), str, f"{path}: command"),
        workloads=file.workloads_and_samples("workloads"),
        vary={key: expect(values, list, f"{path}: vary: {key}") for key, values in vary.items()},
        points=file.items("points", dict),
        settings=file.get("settings", dict) or {},
        config=file.paths("config"),
        seeds=file.get("seeds", int),
        baseline=file.get("baseline", dict) or {},
        metrics=file.items("metrics", str),
    )
