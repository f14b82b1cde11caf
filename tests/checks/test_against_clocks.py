"""Random programs that synchronize in every way, against a vector-clock model of the hazard."""

import random

import numpy as np
import pytest

import simtasm
from simtasm import limits
from simtasm.checks import history, ledger, pending, races
from simtasm.checks.race_report import RaceReporter
from simtasm.engine import engine
from simtasm.runtime.options import Options
from simtasm.runtime.result import Result
from simtasm.runtime.simulation import Simulation
from tests.checks import lane_programs
from tests.checks.clocks import VectorClocks
from tests.checks.hazards import lines_of
from tests.seeds import seeds

DATA = """
.buffer x, u32, 4, fill(0)
.buffer flag, u32, 2, fill(0)
.shared tile, u32, 4
"""
KERNELS = 3
COMPARE_LANES = races.RaceCheck._compare_lanes
SIGNALS = [
    "atom.global.add v0, {}, 1",
    "atom.global.exch s0, {}, 1",
    "atom.global.cas v0, {}, 1, 2",
    "atom.global.or {}, 1",
    "ld.global.volatile s0, {}",
    "st.global.volatile {}, 1",
]


def access(rng):
    space, name = rng.choice([("global", "x"), ("global", "x"), ("shared", "tile")])
    word, byte = f"[{name} + {rng.randrange(2) * 4}]", f"[{name} + {rng.randrange(8)}]"
    return rng.choice(
        [
            f"ld.{space} s0, {word}",
            f"ld.{space}.u8 s0, {byte}",
            f"st.{space} {word}, {rng.choice([1, 2, '%wave'])}",
            f"st.{space}.u8 {byte}, {rng.randrange(2)}",
            f"atom.{space}.add {word}, 1",
        ]
    )


def statement(rng, kernel):
    signal = rng.choice(SIGNALS).format(f"[flag + {rng.choice([0, 0, 4])}]")
    fenced = [each for each in ("fence", signal, "fence") if rng.random() < 0.9]
    choices = [[access(rng)], [access(rng), *fenced], [*fenced, access(rng)]]
    choices.append(["nop"] * rng.randrange(40) + choices[-1])
    if kernel + 1 < KERNELS and rng.random() < 0.4:
        child = f"k{rng.randrange(kernel + 1, KERNELS)}, {rng.randrange(3)}, 1"
        choices.append([f"launch{rng.choice(['', '.tail'])} {child}"])
    return rng.choice(choices)


def random_program(rng, width):
    lines = [DATA]
    for kernel in range(KERNELS):
        lines += [f".kernel k{kernel}", "mad s1, %group, 2, %wave"]
        for label in range(rng.randint(1, 5)):
            if rng.random() < 0.2:
                lines.append("barrier")
            skip = rng.choice(["jne", "jne", "jne", "jgt"])
            lines += [f"{skip} s1, {rng.randrange(4)}, l{label}", *statement(rng, kernel)]
            lines.append(f"l{label}:")
        lines.append(".end")
    for number in range(rng.randint(1, 3)):
        after = f", after=(e{rng.randrange(number)})" if number and rng.random() < 0.5 else ""
        lines.append(
            f".launch k{rng.randrange(KERNELS)}, groups={rng.choice([0, 1, 2, 2])},"
            f" threads={rng.randint(1, 3 * width)}, queue={rng.randrange(2)},"
            f" signal=e{number}{after}"
        )
    return "\n".join(lines)


def racing_lines(seed, options):
    """The pairs of lines that the check finds, and those that the model does."""
    rng = random.Random(seed)
    width = rng.randint(1, 2)
    program = simtasm.assemble(random_program(rng, width))
    simulation = Simulation(program, simtasm.Machine("gpu", {"wave_width": width}), options)
    model = VectorClocks(simulation)
    simulation.start_program({})
    simulation.run()
    hazards = Result(simulation).diagnostics
    found = {frozenset(lines_of(each)) for each in hazards if each.code == "race"}
    return found, model.racing_lines


MODES = [Options(), Options(batch=False), Options(timing=False)]


@pytest.mark.parametrize("options", MODES)
def test_the_same_pairs_of_lines_race(options, monkeypatch):
    monkeypatch.setattr(limits, "SHOWN_HAZARDS", 1000)
    racy, tried = 0, seeds(9, 12, 13, 17, 26, 30, 31, 37, 46, 54)
    for seed in tried:
        found, expected = racing_lines(seed, options)
        assert found == expected, seed
        racy += bool(found)
    assert 1 / 6 < racy / len(tried) < 5 / 6


def crowded_kernel(rng, number):
    """Many waves read or agree on a few words, and a few others come after most of them."""
    lines = [f".kernel k{number}", "mad s1, %group, 3, %wave", "and v1, %lane, 1"]
    signals = rng.random() < 0.5
    for label in range(rng.randint(2, 6)):
        word = rng.choice(["[x]", "[x]", "[x + v1*4]", "[x + 256]"])
        value = rng.choice([1, 1, 2, "s0", "s0", "%group"])
        body = rng.choice(
            [
                *[f"ld.global v0, {word}", f"st.global {word}, {value}"] * 3,
                f"st.global.volatile {word}, {value}",
                f"atom.global.add {word}, 1",
                "ld.shared v0, [tile]",
                f"st.shared [tile], {value}",
            ]
        )
        body = "\n".join([body] * rng.choice([1, 1, 1, 3]))
        guard = rng.choice(["jne", "jne", "jeq", "jlt", "jgt"])
        lines += [f"{guard} s1, {rng.randrange(9)}, l{label}", body, f"l{label}:"]
        if rng.random() < 0.4:
            lines.append("barrier")
        if signals and rng.random() < 0.6:
            lines += [f"jeq s1, {rng.randrange(12)}, n{label}", "fence"]
            lines += ["atom.global.add s2, [flag], 1", f"n{label}:"]
            lines += ["nop"] * rng.randrange(9) + ["ld.global.volatile s2, [flag]", "fence"]
    return [*lines, ".end"]


def crowded_program(rng, width):
    lines = [DATA.replace("x, u32, 4", "x, u32, 80")]
    for number in range(KERNELS):
        lines += crowded_kernel(rng, number)
    for number in range(rng.randint(1, 6)):
        after = f", after=(e{rng.randrange(number)})" if number and rng.random() < 0.5 else ""
        lines.append(
            f".launch k{rng.randrange(KERNELS)}, groups={rng.randint(1, 4)},"
            f" threads={rng.randint(1, 3 * width)}, args=({rng.randrange(3)}),"
            f" queue={rng.choice([0, 0, 0, 1, 2])}, signal=e{number}{after}"
        )
    return "\n".join(lines)


def racing_lanes(generate, widths, seed, options, monkeypatch):
    """Compares each lane of each access. Returns whether any raced."""
    rng = random.Random(seed)
    width = rng.choice(widths)
    program = simtasm.assemble(generate(rng, width))
    machine = simtasm.Machine("gpu", {"wave_width": width, "spin_rounds": 2})
    simulation = Simulation(program, machine, options)
    model, found, pairs, collisions = VectorClocks(simulation), set(), set(), set()

    in_one_step = False

    def compare_lanes(*arguments):
        nonlocal in_one_step
        in_one_step = True
        COMPARE_LANES(*arguments)
        in_one_step = False

    def report(self, conflict, access, touch, matches):
        waves, columns = np.indices(touch.units.shape)
        waves, lanes = touch.flat(waves), touch.flat(touch.lanes[columns])
        for later, earlier in matches:
            if in_one_step:
                places = access.positions[waves[later], lanes[later]]
                collisions.update((model.accesses, place) for place in places)
            else:
                found.update((model.accesses, waves[at], lanes[at]) for at in later)
            for pc in earlier.pcs:
                pairs.add(frozenset(program.instructions[at].span.line for at in (pc, access.pc)))

    monkeypatch.setattr(races.RaceCheck, "_compare_lanes", compare_lanes)
    monkeypatch.setattr(RaceReporter, "report", report)
    simulation.start_program({})
    simulation.run()
    assert pairs <= model.racing_lines, seed
    assert (found, collisions) == (model.racing_lanes, model.collisions), seed
    return bool(found)


@pytest.fixture
def bare_shadow(monkeypatch):
    """With no memory of recent accesses, and with pages and merges at any size."""
    monkeypatch.setattr(history, "_RECENT_LANES", 0)
    monkeypatch.setattr(races, "SMALL_RANGE", 0)
    monkeypatch.setattr(races, "_UNITS_FOR_A_THREAD", 0)
    monkeypatch.setattr(races, "_RETRACES_BEFORE_A_PROOF", 1)
    monkeypatch.setattr(ledger, "_LOOSE_PARTS", 2)
    monkeypatch.setattr(ledger, "_PAIRS_AT_A_TIME", 4)


@pytest.mark.usefixtures("bare_shadow")
@pytest.mark.parametrize("options", MODES)
@pytest.mark.parametrize("generate", [random_program, crowded_program])
def test_the_shadow_alone_finds_every_access_that_races(generate, options, monkeypatch):
    tried = seeds(11, 18, 28, 30, 37, 38, 43, 46)
    racy = sum(racing_lanes(generate, (1, 2, 3), seed, options, monkeypatch) for seed in tried)
    assert 1 / 6 < racy / len(tried) < 1


@pytest.mark.usefixtures("bare_shadow")
@pytest.mark.parametrize("options", MODES)
@pytest.mark.parametrize("generate", lane_programs.GENERATORS)
def test_and_every_access_of_independent_lanes(generate, options, monkeypatch):
    shared_out = seeds(11, 12, 15, 17, 23, 24, 25, 27, 35, 48, 54, 55)
    tried = [seed for seed in shared_out if MODES[seed % len(MODES)] is options]
    racy = sum(racing_lanes(generate, (2, 3, 4, 5), seed, options, monkeypatch) for seed in tried)
    assert 0 < racy < len(tried)


def tiled_program(rng, width):
    """Groups that mostly keep to their own words, as those of a large grid do."""
    lines = [".buffer x, u32, 80, fill(0)", ".kernel k", ".shared tile, u32, 16"]
    for _ in range(rng.randint(2, 6)):
        apart = rng.choice([0, 0, 0, 0, 1, 8, 32])
        space, word = rng.choice(
            [
                *[("global", f"[x + %gid*4 + {4 * apart}]")] * 3,
                ("global", f"[x + %group*4 + {4 * apart}]"),
                *[("shared", f"[tile + %tid*4 + {4 * min(apart, 8)}]")] * 2,
            ]
        )
        body = rng.choice([f"ld.{space} v0, {word}", f"st.{space} {word}, %gid"])
        guard = f"cmp.{rng.choice(['lt', 'ge'])} m0, %tid, {rng.randrange(8)}"
        lines += [guard, "if m0", body, "endif"] if rng.random() < 0.3 else [body]
        lines += ["barrier"] * (rng.random() < 0.2)
    launch = f".launch k, groups={rng.randint(1, 5)}, threads={rng.randint(1, 8)}"
    return "\n".join([*lines, ".end", launch, *[f"{launch}, queue=1"] * (rng.random() < 0.2)])


@pytest.mark.parametrize("options", MODES)
@pytest.mark.parametrize("generate", [tiled_program, crowded_program])
def test_accesses_that_are_left_pending_hide_no_race(generate, options, monkeypatch):
    monkeypatch.setattr(pending, "SMALL_TOUCH", 1)
    monkeypatch.setattr(engine, "_BATCH_LANES", 4)
    monkeypatch.setattr(engine, "_STAGES", 1)
    tried = seeds(40 if generate is tiled_program else 6)
    racy = sum(racing_lanes(generate, (1, 2, 4), seed, options, monkeypatch) for seed in tried)
    assert 0 < racy <= len(tried) - (generate is tiled_program)
