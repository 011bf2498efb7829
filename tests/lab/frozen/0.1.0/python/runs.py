"""Single runs, their typed results, and the errors."""

import os

import subutai_lab as lab


def has(value, names):
    for name in names.split():
        getattr(value, name)


def raises(kind, status, *arguments):
    try:
        lab.run(*arguments)
    except kind as error:
        return isinstance(error, lab.LabError) and error.exit_status == status
    return False


simulator = lab.Simulator(lab.Simulator().path)
assert simulator.call(["--version"], stdin=b"").decode().strip() == simulator.version
assert simulator.version in simulator.build
assert os.fspath(simulator) == str(simulator.path)
assert (simulator.shipped_traces / "examples/queue.trace").is_file()
simulator.twin().stop()

SMALL = {"mesh.width": 2, "mesh.height": 2}
workload = lab.Generated("lock", threads=2, params={"rounds": 3}, seed=1)
assert workload.changed({"threads": 4}) == lab.Generated("lock", 4, {"rounds": 3}, 1)
assert lab.run(workload, SMALL).operations["lock"].count == 6

fresh = lab.run(
    workload=["features.trace", "generated.trace"],
    settings={"seed": 2},
    config="config.json",
    simulator=simulator,
)
stored = lab.load_results(path="results.json")
for results in (fresh, stored, lab.Results.from_json(stored.raw, source="stored")):
    assert isinstance(results, lab.Results)
    assert results.metric("objects.plain.uses") == 6
    assert results.total_ns == results.raw["total_ns"]
    assert results.config["mesh"]["width"] == 2
    assert isinstance(results.warnings, list)
    has(results.applications[0], "name trace_hash total_ns")
    thread = results.applications[0].threads[0]
    has(thread, "id total_ns compute_ns memory_ns sync_ns scheduler_ns sleep_ns replay_stall_ns")
    has(results.operations["lock"], "count mean_ns p50_ns p99_ns max_ns")
    has(results.objects[0], "name application kind backend home_tile uses contended_uses")
    has(results.objects[0], "wait_ns hold_ns longest_queue")
    has(results.sync_units[0], "tile requests busy_ns software_fallbacks")
    has(results.sync_units[0], "peak_control_entries peak_queue_entries")
    has(results.noc, "packets flits latency busiest_link_utilization")
    has(results.host, "cpu_seconds peak_rss_bytes version")

load = lab.traffic(
    SMALL, pattern="transpose", rate=0.1, packet_flits=2, cycles=500, config=[], simulator=None
)
assert isinstance(load, lab.TrafficResults)
assert (load.pattern, load.saturated) == ("transpose", 0)
has(load, "offered_flits_per_node_cycle accepted_flits_per_node_cycle avg_hops noc host")
has(load, "avg_packet_latency avg_network_latency p99_latency raw config metric")

table = lab.latency_table({"sync_unit.spm_cycles": 1}, config=None, simulator=simulator.path)
assert isinstance(table, lab.LatencyTable)
has(table.scenarios["lock.free"], "busy_ns replies_ns")

assert raises(lab.InputError, 2, "absent.trace")
assert raises(lab.StuckError, 3, "stuck.trace", SMALL)
