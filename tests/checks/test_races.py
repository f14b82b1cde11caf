import random
from itertools import combinations

import pytest

import simtasm
from simtasm.runtime.options import Options
from simtasm.runtime.result import Result
from simtasm.runtime.simulation import Simulation
from tests.checks.hazards import check, lines_of
from tests.engine.running import whole_text
from tests.seeds import TIMES

EXCHANGE = """
.shared box, i32, 16
.buffer out, i32, 32
    mov v1, 15
    sub v1, v1, %tid
    st.shared [box + %tid*4], 1     ; so that no order reads what was never written
    barrier
    st.shared [box + %tid*4], %tid  {mark}
    {barrier}
    ld.shared v0, [box + v1*4]      {mark}
    st.global [out + %gid*4], v0
.launch main, groups=2, threads=16
"""

LOCK = """
.buffer lock, i32, 1, fill(0)
.buffer total, i32, 1, fill(0)
    cmp.eq m0, %lane, 0
    if m0
        loop
            atom.global.cas v0, [lock], 0, 1
            cmp.eq m1, v0, 0
            break m1
        endloop
        {acquire}
        ld.global v1, [total]       {mark}
        add v1, v1, 1
        st.global [total], v1       {mark}
        {release}
        {unlock}
    endif
.launch main, groups=3, threads=16
.expect total, [6]
"""

UNLOCKS = [
    "atom.global.exch [lock], 0",
    "st.global.volatile [lock], 0",
    "atom.global.add [lock], -1",
]


def test_a_barrier_orders_an_exchange():
    assert not check(EXCHANGE.format(barrier="barrier", mark=""))


def test_a_missing_barrier_is_reported_once_with_both_lanes_and_the_element():
    (text,) = check(EXCHANGE.format(barrier="", mark=";! race"))
    # Thread t reads box[15 - t]: thread 0 reads what lane 7 of wave 1 writes.
    for part in ("group 0, wave 0, lane 0", "group 0, wave 1, lane 7", "box[15]", "`barrier`"):
        assert part in text


def test_each_racing_lane_is_counted():
    program = simtasm.assemble(EXCHANGE.format(barrier="", mark=""))
    (race,) = simtasm.run(program, "tiny").diagnostics
    assert race.occurrences == 32  # one pair of accesses for each of the 32 threads


def test_lockstep_holds_within_a_wave_and_fails_on_a_narrower_machine():
    assert not check(EXCHANGE.format(barrier="", mark=""), width=16)
    (text,) = check(EXCHANGE.format(barrier="", mark=";! race"), width=4)
    assert "4 lanes of one wave run in lockstep" in text


def test_a_barrier_does_not_order_groups():
    (text,) = check("""
.buffer x, i32, 16, fill(0)
    st.global [x + %gid*4], 1       ;! race
    barrier
    xor v0, %gid, 8
    ld.global v0, [x + v0*4]        ;! race
.launch main, groups=2, threads=8
""")
    assert "a barrier does not order groups" in text


def test_a_barrier_orders_global_memory_and_waves_that_have_exited():
    assert not check("""
.buffer x, i32, 16
    st.global [x + %tid*4], 1
    cmp.ge m0, %tid, 8
    exit m0
    barrier
    ld.global v0, [x + %tid*4 + 32]
.launch main, threads=16
""")


@pytest.mark.parametrize("threads", [2, 8])
@pytest.mark.parametrize("volatile", ["", ".volatile"])
def test_an_increment_in_every_lane_of_one_wave(threads, volatile):
    (text,) = check(f"""
.buffer counter, i32, 1, fill(0)
    ld.global{volatile} v0, [counter]     ;! race
    add v0, v0, 1
    st.global{volatile} [counter], v0     ;! race
.launch main, threads={threads}
""")
    assert "counter[0]" in text and "atom.global.add" in text


def test_an_increment_in_one_lane_of_each_wave():
    check("""
.buffer counter, i32, 1, fill(0)
    ld.global v0, [counter]     ;! race
    add v0, v0, 1
    st.global [counter], v0     ;! race
.launch main, groups=4, threads=1
""")


def test_lanes_of_one_store_collide():
    (text,) = check(".buffer x, i32, 8\nand v0, %lane, 6\nst.global [x + v0*4], %lane ;! race")
    assert "lane 1 writes x[0], in a race with lane 0" in text


def test_stores_of_one_value_do_not_race():
    assert not check("""
.buffer flag, i32, 1
    st.global [flag], 1
    st.global.volatile [flag], 1
    st.global.u8 [flag + 1], 0
.launch main, groups=3, threads=20
""")


def test_stores_of_different_values_race():
    check(".buffer x, i32, 1\nst.global [x], %group ;! race\n.launch main, groups=2, threads=1")


def test_a_store_races_with_every_value_that_a_loop_stored():
    check("""
.buffer x, i32, 1, fill(0)
    jne %wave, 0, other
    mov s0, 3
down:
    sub s0, s0, 1
    st.global [x], s0       ;! race
    jne s0, 0, down
    exit
other:
    .rept 100
        nop
    .endr
    st.global [x], 0        ;! race
.launch main, threads=16
""")


def test_a_later_load_by_one_lane_does_not_hide_an_increment_in_every_lane():
    check("""
.buffer x, i32, 1, fill(0)
.func fetch
    ld.global v0, [x]       ;! race
.end
.kernel main
    call fetch
    cmp.eq m0, %lane, 0
    if m0
        call fetch
    endif
    add v0, v0, 1
    st.global [x], v0       ;! race
.end
""")


def test_lanes_that_failed_a_cas_together_may_store_one_value():
    check("""
.buffer lock, i32, 1, fill(0)
spin:
    atom.global.cas v0, [lock], 0, 1
    cmp.eq m0, v0, 0
    jnone m0, spin
    st.global.volatile [lock], 0
.launch main, groups=2, threads=16
""")


def test_neighbouring_bytes_of_a_word_are_apart():
    assert not check("""
.buffer bytes, u8, 8, fill(0)
    ld.global.u8 v0, [bytes + %gid]
    st.global.u8 [bytes + %gid], %gid
.launch main, groups=8, threads=1
""")


def test_a_word_overlaps_its_bytes():
    (text,) = check("""
.buffer bytes, u8, 4, fill(0)
    jeq %group, 0, whole
    st.global.u8 [bytes + 2], 7     ;! race
    exit
whole:
    ld.global v0, [bytes]           ;! race
.launch main, groups=2, threads=1
""")
    assert "bytes[2]" in text


def test_atomics_alone_are_clean():
    assert not check("""
.buffer x, i32, 2, fill(0)
    atom.global.add [x], 1
    atom.global.max v0, [x + 4], %gid
    ld.global.volatile v0, [x + 4]
.launch main, groups=3, threads=20
""")


def test_a_plain_read_races_with_an_atomic():
    check("""
.buffer x, i32, 1, fill(0)
    atom.global.add [x], 1      ;! race
    ld.global v0, [x]           ;! race
.launch main, groups=2
""")


@pytest.mark.parametrize(("expected", "mark"), [(5, ""), (0, ";! race")])
def test_only_a_cas_that_succeeds_is_a_write(expected, mark):
    check(f"""
.buffer x, i32, 1, fill(0)
    ld.global v0, [x]                       {mark}
    atom.global.cas v0, [x], {expected}, 9  {mark}
.launch main, groups=2
""")


@pytest.mark.parametrize("unlock", UNLOCKS)
def test_a_lock_with_fences_is_clean(unlock):
    assert not check(LOCK.format(acquire="fence", release="fence", unlock=unlock, mark=""))


@pytest.mark.parametrize(("acquire", "release"), [("", ""), ("fence", ""), ("", "fence")])
def test_a_lock_needs_both_fences(acquire, release):
    texts = check(LOCK.format(acquire=acquire, release=release, unlock=UNLOCKS[0], mark=";! race"))
    assert all("`fence`" in text for text in texts)


LAST_GROUP = """
.buffer parts, i32, 64
.buffer tickets, i32, 1, fill(0)
.shared is_last, i32, 1
    {early}
    barrier
    jne %wave, 0, join
    fence
    atom.global.add s0, [tickets], 1
    fence
    st.shared [is_last], s0
join:
    {late}
    barrier
    ld.shared s0, [is_last]
    jne s0, 3, done
    .rept 4, k
        ld.global v0, [parts + %tid*4 + k*64]   {mark}
    .endr
done:
.launch main, groups=4, threads=16
"""


def test_order_passes_through_barriers_fences_and_a_chain_of_atomics():
    assert not check(LAST_GROUP.format(early="st.global [parts + %gid*4], 1", late="", mark=""))


def test_a_fence_does_not_order_what_comes_after_it():
    source = LAST_GROUP.format(
        early="", late="st.global [parts + %gid*4], 1 ;! race", mark=";! race"
    )
    check(source.replace("parts, i32, 64", "parts, i32, 64, fill(0)"))


TWO_LAUNCHES = """
.buffer x, i32, 8, fill(0)
.kernel write
    st.global [x + %gid*4], 1   {mark}
.end
.kernel read
    ld.global v0, [x + %gid*4]  {mark}
.end
.launch write, queue=1, signal=written
{between}
.launch read, {how}
"""


@pytest.mark.parametrize(
    ("between", "how"),
    [
        ("", "queue=1"),
        ("", "queue=2, after=(written)"),
        (".launch read, groups=0, queue=2, after=(written)", "queue=2"),
    ],
)
def test_queues_and_events_order_launches(between, how):
    assert not check(TWO_LAUNCHES.format(between=between, how=how, mark=""))


def test_launches_in_two_queues_race():
    (text,) = check(TWO_LAUNCHES.format(between="", how="queue=2", mark=";! race"))
    assert "launch 0 (`write`)" in text and "launch 1 (`read`)" in text and "event" in text


def test_a_launch_that_follows_all_others_hides_no_race_from_one_that_starts_beside_it():
    check("""
.buffer x, i32, 2, fill(0)
.kernel first
    st.global [x], 1        ;! race
.end
.kernel slow
    mov s0, 200
again:
    sub s0, s0, 1
    jgt s0, 0, again
.end
.kernel after_both
    st.global [x + 4], 1
.end
.kernel after_slow
    nop
    ld.global v0, [x]       ;! race
.end
.launch first, groups=1, threads=1
.launch slow, groups=1, threads=1, queue=1, signal=slow_done
.launch after_both, groups=1, threads=1, after=(slow_done)
.launch after_slow, groups=1, threads=1, queue=2, after=(slow_done)
""")


CHILD = """
.buffer x, i32, 16, fill(0)
.kernel parent
    {before}
    jne %wave, 0, done
    {launch} child, 1, 16
done:
    {after}
.end
.kernel child
    ld.global v0, [x + %gid*4]  {mark}
.end
.launch parent, threads=16
"""
STORE = "st.global [x + %gid*4], 1"


def test_a_child_comes_after_what_its_wave_came_after():
    assert not check(CHILD.format(before=STORE + "\nbarrier", launch="launch", after="", mark=""))


def test_a_tail_launch_comes_after_its_whole_grid():
    assert not check(CHILD.format(before="", launch="launch.tail", after=STORE, mark=""))


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_child_races_with_other_waves_and_later_stores(when):
    parts = {"before": "", "after": "barrier", when: STORE + " ;! race"}
    parts["after"] *= when == "after"
    check(CHILD.format(launch="launch", mark=";! race", **parts))


def test_a_race_is_redone_in_issue_order_and_shows_its_real_outcome():
    # Wave 1 is held up by a load, so in issue order wave 0 reads before it writes.
    program = simtasm.assemble("""
.buffer x, i32, 1, fill(0)
.buffer slow, i32, 1, fill(7)
.buffer seen, i32, 1
    jeq %wave, 0, read
    ld.global v0, [slow]
    st.global [x], v0
read:
    jne %wave, 0, done
    ld.global v0, [x]
    st.global [seen], v0
done:
.launch main, threads=64
""")
    assert simtasm.run(program, check=False).buffers["seen"] == [7]
    result = simtasm.run(program)
    assert (result.order, result.buffers["seen"]) == ("issue", [0])


def test_a_long_run_is_not_redone_but_says_so():
    source = (
        ".buffer x, i32, 1\n.rept 500\nnop\n.endr\nst.global [x], %group\n.launch main, groups=2048"
    )
    result = simtasm.run(simtasm.assemble(source), timing=False)
    assert result.order == "batched"
    assert "--no-batch" in whole_text(result.diagnostics[0])


def test_strict_fails_on_a_race_and_no_check_skips_it():
    program = simtasm.assemble(EXCHANGE.format(barrier="", mark=""))
    assert not simtasm.run(program, "tiny", check=False, strict=True).diagnostics
    with pytest.raises(simtasm.CheckError, match="race"):
        simtasm.run(program, "tiny", strict=True)


def random_accesses(rng, width, threads, groups):
    """A program, and each of its accesses as (line, writes, atomic, bytes, who, epoch, value)."""
    lines = [".buffer x, u32, 32, fill(0)", ".kernel main"]
    accesses, epoch = [], 0
    for _ in range(rng.randint(2, 6)):
        if rng.random() < 0.3:
            lines.append("barrier")
            epoch += 1
        kind = rng.choice(["ld", "ld", "st", "atom", "ld.u8", "st.u8"])
        size = 1 if "u8" in kind else 4
        low, shift, slots = rng.randrange(threads * groups), rng.randrange(32), 128 // size
        high, value = low + rng.randint(1, 12), rng.choice([1, 2, 0x101])
        lines += [f"sub v1, %gid, {low}", f"cmp.ltu m0, v1, {high - low}", "if m0"]
        lines += [f"add v1, %gid, {shift}", f"and v1, v1, {slots - 1}"]
        address, suffix = f"[x + v1*{size}]", ".u8" * (size == 1)
        lines.append(
            {
                "ld": f"ld.global{suffix} v0, {address}",
                "st": f"st.global{suffix} {address}, {value % 256**size}",
                "at": f"atom.global.add {address}, 1",
            }[kind[:2]]
        )
        for gid in range(low, min(high, threads * groups)):
            who = (gid // threads, gid % threads // width)
            for byte in range(size):
                stored = value >> 8 * byte & 255 if kind[:2] == "st" else None
                place = (gid + shift) % slots * size + byte
                accesses.append(
                    (len(lines), kind[:2] != "ld", kind == "atom", place, who, epoch, stored)
                )
        lines.append("endif")
    lines += [".end", f".launch main, groups={groups}, threads={threads}"]
    return "\n".join(lines), accesses


def racing_lines(accesses):
    pairs = set()
    for (line, writes, atomic, place, who, epoch, value), other in combinations(accesses, 2):
        line2, writes2, atomic2, place2, who2, epoch2, value2 = other
        conflict = place == place2 and (writes or writes2) and not (atomic and atomic2)
        ordered = who == who2 or (who[0] == who2[0] and epoch != epoch2)
        if conflict and not ordered and (value is None or value != value2):
            pairs.add(frozenset((line, line2)))
    return pairs


@pytest.mark.parametrize("batch", [True, False])
def test_random_programs_against_a_comparison_of_every_pair(batch):
    rng, racy, rounds = random.Random(4), 0, 60 * TIMES
    for _ in range(rounds):
        width, threads, groups = rng.choice([1, 3, 8]), rng.randint(1, 16), rng.randint(1, 4)
        source, accesses = random_accesses(rng, width, threads, groups)
        machine = simtasm.Machine("gpu", {"wave_width": width})
        # Not through `run`, which would answer for a batched race with an unbatched run.
        simulation = Simulation(simtasm.assemble(source), machine, Options(batch=batch))
        simulation.start_program({})
        simulation.run()
        found = {frozenset(lines_of(each)) for each in Result(simulation).diagnostics}
        assert found == racing_lines(accesses), source
        racy += bool(found)
    assert 0.2 < racy / rounds < 0.8
