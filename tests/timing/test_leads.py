"""Cores and schedulers that run ahead on their own give the figures of those that do not."""

import random

import numpy as np
import pytest

import simtasm
from simtasm.engine import engine
from simtasm.runtime import schedulers
from simtasm.runtime.options import Options
from simtasm.runtime.simulation import Simulation
from simtasm.timing.results import Stop
from tests.seeds import seeds

CHOICES = {
    "wave_width": [4, 8],
    "cores": [1, 2, 3],
    "schedulers": [1, 1, 2, 3, 5],
    "policy": ["lrr", "lrr", "gto"],
    "issue_width": [1, 1, 1, 1, 2],
    "contexts": [64, 64, 64, 64, 3],
    "max_groups": [1, 2, 5],
    "issue_interval": [0, 0, 2],
    "alu.latency": [1, 4, 12, 70],
    "imul.lanes": [2, 64],
    "scalar.pipe": ["scalar", "alu"],
    "control.latency": [1, 4],
    "memory.line_cycles": [1, 3],
    "l1.bytes": [0, 512, 32768],
    "dram.latency": [10, 90, 1600],
    "refill_cycles": [0, 0, 40],
    "refill_from": ["done", "end"],
}
PLAIN = ["add {d}, {a}, 1", "xor {d}, {a}, {d}", "add s2, s2, 1", "mov {d}, 3", "nop"]
OTHERS = [
    "mul {d}, {a}, 3",
    "frcp {d}, {a}",
    "ld.global {d}, [x + %gid*4]",
    "st.global [x + %gid*4], {a}",
    "ld.global {d}, [x + %lane*16]",
    "ld.constant {d}, [table + %lane*4]",
    "atom.global.add {d}, [count], 0",
    "st.shared [tile + %tid*4], {a}",
]


def random_kernel(rng):
    def lines(count, others):
        return [
            rng.choice(OTHERS if rng.random() < others else PLAIN).format(
                d=f"v{rng.randrange(3)}", a=f"v{rng.randrange(3)}"
            )
            for _ in range(count)
        ]

    def loop():
        rounds = [f"mul v3, %gid, {rng.randrange(40)}", f"shr v3, v3, {rng.randrange(2, 6)}"]
        body = lines(rng.randint(1, 6), rng.choice([0, 0, 0.15]))
        test = ["sub v3, v3, 1", "cmp.lt m0, v3, 0", "break m0"]
        after = lines(2, 0.6) + ["barrier"] * (rng.random() < 0.3)
        return [*rounds, "and v3, v3, 15", "loop", *body, *test, "endloop", *after]

    launch = f".launch k, groups={rng.randint(3, 12)}, threads={rng.randint(8, 32)}"
    data = [".buffer x, i32, 512, iota", ".buffer count, i32, 1, fill(0)"]
    data.append(".constant table, i32, 8, iota")
    head = [*data, ".kernel k", ".shared tile, i32, 32", *lines(3, 0.6)]
    second = [f"{launch}, queue={rng.randrange(2)}"] * (rng.random() < 0.3)
    return "\n".join([*head, *loop(), *loop(), ".end", launch, *second])


def started(program, machine, may_lead=True):
    simulation = Simulation(program, machine, Options(check=False))
    if not may_lead:
        simulation.scheduler.timing.allow_leads(False)
    simulation.start_program({})
    return simulation


def counts(timing):
    by_pc = [array.tolist() for array in timing.pc_times()]
    return timing.cycle, timing.issued, timing.grid_times(0), by_pc


def figures(program, machine, may_lead, pause):
    simulation = started(program, machine, may_lead)
    timing, seen = simulation.scheduler.timing, []
    for until in (pause, -1):
        simulation.run(until=until)
        waves = [wave[1:] for wave in timing.resident()]
        seen.append((waves, counts(timing)))
    return seen


@pytest.mark.parametrize("seed", seeds(60))
def test_every_count_agrees_at_a_pause_and_at_the_end(seed):
    rng = random.Random(seed)
    machine = simtasm.Machine("gpu", {key: rng.choice(each) for key, each in CHOICES.items()})
    program, pause = simtasm.assemble(random_kernel(rng)), rng.randrange(1500)
    assert figures(program, machine, True, pause) == figures(program, machine, False, pause)


def with_all_executed(source, machine):
    """A run that has issued nothing yet."""
    simulation = started(simtasm.assemble(source), machine)
    with np.errstate(all="ignore"):
        while not simulation.engine.executed:
            simulation.scheduler.advance()
    return simulation


def every_count(program, machine, may_lead, looks=False):
    simulation = started(program, machine, may_lead)
    timing = simulation.scheduler.timing
    with np.errstate(all="ignore"):
        while simulation.scheduler.advance():
            if looks:
                timing.resident()
    return counts(timing)


@pytest.mark.parametrize("seed", seeds(20))
def test_and_with_small_batches_and_a_look_at_the_waves_after_every_few_issues(seed, monkeypatch):
    rng = random.Random(-1 - seed)
    machine = simtasm.Machine("gpu", {key: rng.choice(each) for key, each in CHOICES.items()})
    program = simtasm.assemble(random_kernel(rng))
    by_the_clock = every_count(program, machine, may_lead=False)
    monkeypatch.setattr(engine, "_BATCH_LANES", 64)
    monkeypatch.setattr(engine, "_LONG_LEAD", 25)
    monkeypatch.setattr(schedulers, "_ISSUES_AT_A_TIME", 37)
    assert every_count(program, machine, may_lead=True, looks=True) == by_the_clock


@pytest.mark.parametrize("adds", [9, 14, 21])
def test_a_round_that_ends_at_a_load_waits_for_the_port_that_another_scheduler_holds(adds):
    source = f"""
        .buffer x, i32, 1024, fill(0)
        .kernel k
            and s0, %wave, 1
            jeq s0, 0, arithmetic
            .rept 40
                ld.global v1, [x + %lane*16]
            .endr
        arithmetic:
            .rept {adds}
                add v0, v0, 1
            .endr
            ld.global v2, [x]
        .end
        .launch k, groups=1, threads=1024
    """
    program, machine = simtasm.assemble(source), simtasm.Machine("gpu")
    assert every_count(program, machine, True) == every_count(program, machine, False)


def test_a_core_goes_on_alone_through_hits_and_waits_for_the_clock_at_a_miss():
    source = """
        .buffer x, i32, 4096, fill(0)
        .kernel k
            .rept 10
                ld.global v0, [x]
                mov v1, v0
            .endr
            ld.global v0, [x + 4096]
        .end
        .launch k, groups=1, threads=32
    """
    timing = with_all_executed(source, simtasm.Machine("gpu")).scheduler.timing
    # The first load is back at 400. Each hit then takes 40 cycles, and 1 for its `mov`.
    last_mov = 400 + 9 * 41
    timing.run(20)
    assert timing.issued == 20 and timing.cycle < last_mov - 5 * 41
    timing.run(1)
    assert (timing.issued, timing.cycle) == (21, last_mov + 1)


def test_waves_in_a_round_have_the_states_that_the_rules_give():
    source = """
        .kernel k
            mov s0, 50
        again:
            add v0, v0, 1
            add v0, v0, 1
            sub s0, s0, 1
            jgt s0, 0, again
        .end
        .launch k, groups=1, threads=16 * 32
    """
    result = simtasm.run(simtasm.assemble(source), simtasm.Machine("gpu", {"schedulers": 1}))
    # The 16 waves take turns, so each issue but a wave's first comes 15 cycles after the last.
    # The second `add` waits 11 of them and `jgt` 3, and `jgt` silences the wave for 3.
    states = result.wave_states
    assert (states["dependency"], states["control"]) == (16 * 50 * (11 + 3), 16 * 50 * 3)
    assert states["not_selected"] == sum(range(16)) + 16 * (201 * 15 - 50 * (11 + 3 + 3))


LATE_FAULT = """
.buffer x, i32, 1
.kernel k
    cmp.eq m0, %group, 128
    if m0
        ld.global v0, [x + 64]
    endif
    mov s0, %group
    and s0, s0, 31
again:
    .rept 8
        add v1, v1, 1
    .endr
    sub s0, s0, 1
    jge s0, 0, again
.end
.launch k, groups=256, threads=256
"""


def at_the_fault(program, machine, may_lead):
    simulation = started(program, machine, may_lead)
    with pytest.raises(simtasm.FaultError):
        simulation.run()
    return simulation.engine.executed, counts(simulation.scheduler.timing)


def test_a_fault_in_a_later_batch_counts_no_cycle_after_its_own():
    program, machine = simtasm.assemble(LATE_FAULT), simtasm.Machine("gpu")
    assert at_the_fault(program, machine, True) == at_the_fault(program, machine, False)


def counts_at_each_request(program, machine, may_lead):
    """Whenever timing asks the engine for more, which is where a run can stop."""
    simulation = started(program, machine, may_lead)
    scheduler, seen = simulation.scheduler, []
    with np.errstate(all="ignore"):
        while (stop := scheduler.poll(10**9)) != Stop.IDLE:
            if stop == Stop.NEED_RECORD:
                seen.append(counts(scheduler.timing))
                simulation.engine.advance(*scheduler.chosen_wave())
    return seen


@pytest.mark.parametrize("seed", seeds(30))
def test_no_core_is_ahead_when_timing_asks_for_a_record(seed, monkeypatch):
    rng = random.Random(1000 + seed)
    settings = {key: rng.choice(each) for key, each in CHOICES.items()}
    machine = simtasm.Machine("gpu", settings | {"launch_cycles": rng.choice([0, 30])})
    program = simtasm.assemble(random_kernel(rng))
    monkeypatch.setattr(engine, "_BATCH_LANES", rng.choice([32, 64, 128]))
    monkeypatch.setattr(engine, "_LONG_LEAD", rng.choice([60, 4096]))
    by_the_clock = counts_at_each_request(program, machine, may_lead=False)
    assert counts_at_each_request(program, machine, may_lead=True) == by_the_clock


def test_a_run_of_arithmetic_is_issued_in_one_step():
    machine = simtasm.Machine("tiny", {"alu.latency": 3})
    simulation = with_all_executed(".rept 100\nadd v0, v0, 1\n.endr", machine)
    timing = simulation.scheduler.timing
    timing.run(10)
    assert timing.issued == 100
    simulation.run()
    assert timing.cycle == 300


UNEVEN = """
.kernel k
    mul s1, %group, 7
    and s1, s1, 15
    add s0, s0, s1
again:
    add v0, v0, 1
    sub s0, s0, 1
    jge s0, 0, again
.end
"""


@pytest.mark.parametrize(
    ("settings", "launches"),
    [
        # Many groups go through each place before the batch runs out.
        ({"max_groups": 2}, ["groups=90, threads=32, args=(0)"]),
        # Registers set the limit, and a group's waves are split unevenly.
        ({"schedulers": 2, "registers": 1536}, ["groups=60, threads=96, args=(20)"]),
        # A large group's room is still taken when its grid is done, and then serves many.
        (
            {"max_waves": 16, "refill_cycles": 600},
            ["groups=1, threads=480, args=(0)", "groups=40, threads=32, args=(400), queue=1"],
        ),
        # A launch waits while there is no group to look at.
        ({"launch_cycles": 50}, [f"groups=2, threads=32, args=({n})" for n in (0, 900)]),
    ],
)
def test_nor_wherever_the_next_group_finds_room(settings, launches, monkeypatch):
    monkeypatch.setattr(engine, "_BATCH_LANES", 1024)
    monkeypatch.setattr(engine, "_LONG_LEAD", 1300)
    machine = simtasm.Machine("gpu", {"cores": 2, "schedulers": 1, "alu.latency": 1} | settings)
    program = simtasm.assemble(UNEVEN + "\n".join(f".launch k, {each}" for each in launches))
    by_the_clock = counts_at_each_request(program, machine, may_lead=False)
    assert counts_at_each_request(program, machine, may_lead=True) == by_the_clock


def test_a_hang_is_proved_in_the_same_cycle_however_often_timing_pauses(monkeypatch):
    """The plain model pauses more often. A look that is overdue must not happen at a pause."""
    program = simtasm.assemble("again:\nadd v0, v0, 1\njmp again")

    def at_the_proof(issues):
        monkeypatch.setattr(schedulers, "_ISSUES_AT_A_TIME", issues)
        simulation = started(program, simtasm.Machine("gpu"))
        simulation.run(until=100)
        with pytest.raises(simtasm.LimitError):
            simulation.run()
        assert simulation.is_endless
        return counts(simulation.scheduler.timing)

    assert at_the_proof(37) == at_the_proof(10**9)
