"""The report's counts, worked by hand. The tests of the rules check each of the nine states."""

import pytest

import simtasm
from simtasm.runtime.options import Options
from simtasm.runtime.simulation import Simulation
from tests.engine.running import kernel
from tests.timing.timed import DATA, recorded, timed

SETTINGS = {"l1.bytes": 256, "l1.latency": 3, "l2.bytes": 1024, "l2.latency": 5}


def test_the_counts_of_instructions_lanes_and_memory():
    body = """
        cmp.lt m0, %gid, 10
        if m0
            ld.global v0, [x + %lane*8]
            ld.global.volatile s0, [x]
            st.shared [tile + %lane*8], v0
        endif"""
    report = timed(body, settings=SETTINGS, waves=2).to_dict()
    assert report["waves"] == 2
    assert report["instructions"] == {"total": 14, "vector": 6, "scalar": 2, "control": 6}
    assert (report["active_lanes"], report["lane_utilization"]) == (16 + 2 * 10, 36 / 48)
    assert (report["branches"], report["divergent_branches"]) == (2, 1)
    # The full wave fetches two sectors. The wave of two lanes finds its one in L1.
    assert {key: count for key, count in report["memory"].items() if count} == {
        "global_requests": 4,
        "global_sectors": 2 + 1 + 1 + 1,
        "l1_hits": 1,
        "l2_hits": 2,
        "dram_bytes": 64,
        "shared_requests": 2,
        "shared_passes": 2 + 1,
    }
    branch, load = report["lines"][1:3]
    assert (branch["issued"], branch["branches"], branch["divergent_branches"]) == (2, 2, 1)
    assert (load["issued"], load["active_lanes"]) == (2, 10)


def test_each_access_knows_what_it_cost_and_who_waited_for_it():
    body = "ld.global v0, [x + %lane*16]\nld.shared v1, [tile + %lane*8]\nadd v2, v0, v1"
    times, _ = recorded(simtasm.assemble(kernel(body, DATA)), simtasm.Machine("tiny"))
    assert times.requests.tolist() == [1, 1, 0, 0]
    assert (times.sectors[0], times.fewest_sectors[0]) == (4, 1)
    assert (times.passes[1], times.fewest_passes[1]) == (2, 1)
    # The add is next from cycle 2, and the global load's last sector comes at 3 + 10.
    assert times.waited_for.tolist() == [-1, -1, 0, -1]


@pytest.mark.parametrize("stride", [-36, -4, 0, 4, 12, 32, 36, 128])
@pytest.mark.parametrize("start", [2048, 2076])
def test_evenly_spaced_lanes_use_the_sectors_that_hold_their_words(stride, start):
    result = timed(f"mad v0, %lane, {stride}, {start}|ld.global v0, [x + v0]", "gpu")
    sectors = {(start + stride * lane) // 32 for lane in range(32)}
    assert result.memory["global_sectors"] == len(sectors)


def test_a_loop_whose_waves_all_go_the_same_way_leaves_a_record_only_of_its_exit():
    body = "mov s0, 900\nagain: sub s0, s0, 1\njgt s0, 0, again"
    program = simtasm.assemble(kernel(body, "", 128, 1))
    simulation = Simulation(program, simtasm.Machine("gpu"), Options())
    simulation.start_program({})
    while not simulation.engine.executed:
        simulation.scheduler.advance()
    (batch,) = simulation.engine.batches
    assert (batch.live_waves, batch.log.held_bytes()) == (0, 4 * 256)  # a chunk for each wave
