"""Run, sweep and check the subutai-vp simulator from Python."""

from .errors import InputError, LabError, ResultWarning, StuckError, SweepWarning
from .results import LatencyTable, Results, TrafficResults, load_results
from .simulator import Simulator
from .single_runs import latency_table, run, traffic
from .sweep_folder import Sweep, load_sweep
from .sweeping import sweep
from .workloads import Generated, Program, Samples

__all__ = [
    "Generated",
    "InputError",
    "LabError",
    "LatencyTable",
    "Program",
    "ResultWarning",
    "Results",
    "Samples",
    "Simulator",
    "StuckError",
    "Sweep",
    "SweepWarning",
    "TrafficResults",
    "latency_table",
    "load_results",
    "load_sweep",
    "run",
    "sweep",
    "traffic",
]
