"""The subutai-lab command.

A subcommand is a module with `SUMMARY`, `add_arguments(parser)` and `execute(arguments)`, which
returns the exit status. It imports pandas and matplotlib only once it runs.
"""

import argparse
import io
import signal
import sys
import warnings
from collections.abc import Sequence
from types import ModuleType

from . import check_command, report_command, reproduce_command, sweep_command
from .errors import LabError

COMMANDS: dict[str, ModuleType] = {
    "sweep": sweep_command,
    "report": report_command,
    "reproduce": reproduce_command,
    "check": check_command,
}
OPTIONAL_PACKAGES = ("matplotlib", "numpy", "pandas")
"""`sweep` and `check` work without these, so a tree from `cmake --install` may lack them."""


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="subutai-lab", description="Sweeps, pictures and golden tables for subutai-vp."
    )
    commands = parser.add_subparsers(dest="subcommand", metavar="COMMAND", required=True)
    for name, module in COMMANDS.items():
        module.add_arguments(
            commands.add_parser(
                name, help=module.SUMMARY, description=module.SUMMARY, allow_abbrev=False
            )
        )
    return parser


def _plain_warning(message: Warning | str, *_: object, **__: object) -> str:
    return f"warning: {message}\n"


def _parse(words: list[str]) -> argparse.Namespace:
    """In a sweep, a program follows `--`. argparse would take it for the sweep file."""
    end = words.index("--") if words[:1] == ["sweep"] and "--" in words else len(words)
    return make_parser().parse_args(words[:end], argparse.Namespace(after_dashes=words[end + 1 :]))


def main(words: Sequence[str] | None = None) -> int:
    arguments = _parse(list(sys.argv[1:] if words is None else words))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Names need not fit the locale.
    warnings.formatwarning = _plain_warning
    try:
        status: int = COMMANDS[arguments.subcommand].execute(arguments)
    except LabError as error:
        print(f"subutai-lab: {error}", file=sys.stderr)
        return error.exit_status
    except OSError as error:
        print(f"subutai-lab: {error}", file=sys.stderr)
        return LabError.exit_status
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        if package not in OPTIONAL_PACKAGES:
            raise
        print(
            f"subutai-lab: {arguments.subcommand} needs {package}, which {sys.executable} lacks; "
            f"install it with pip, or as Debian's python3-{package}",
            file=sys.stderr,
        )
        return LabError.exit_status
    except KeyboardInterrupt:
        print("subutai-lab: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    return status
