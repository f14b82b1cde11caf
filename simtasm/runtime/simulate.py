"""Runs a program from start to end, and again in issue order if batching may have changed it."""

from collections.abc import Callable, Mapping

from numpy.typing import ArrayLike

from simtasm.arch.machine import Machine
from simtasm.diagnostics import Diagnostic, Error, FaultError, LimitError, Note
from simtasm.program.model import Program
from simtasm.runtime.options import Options
from simtasm.runtime.result import Result
from simtasm.runtime.simulation import Progress, Simulation

# In instructions: how long a run may be and still be worth repeating one wave at a time.
_REDO_FOR_A_HAZARD = 1_000_000
_REDO_FOR_A_STOP = 50_000  # after a fault or limit, repeating only corrects counts and hazards
_REDO_FOR_A_PROOF = 2 * _REDO_FOR_A_STOP  # how long such a repeat has to prove a hang again


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*map(str, diagnostics))
        self.diagnostics = list(diagnostics)


def simulate(
    program: Program,
    machine: Machine,
    inputs: Mapping[str, ArrayLike],
    options: Options,
    progress: Callable[[Progress], None] | None = None,
    instrument: Callable[[Simulation], None] | None = None,
) -> Result:
    """Returns also after a fault, a limit or a failed expectation.

    `instrument` is shown each simulation before it starts; the last is the one reported.
    """

    def attempt(batch: bool, options: Options = options) -> tuple[Simulation, Error | None]:
        simulation = Simulation(program, machine, options._replace(batch=batch))
        if instrument is not None:
            instrument(simulation)
        return simulation, _run(simulation, inputs, progress)

    simulation, failure = attempt(options.batch)
    doubtful = simulation.checks is not None and simulation.checks.findings.depends_on_order
    worth_redoing = _REDO_FOR_A_HAZARD if doubtful else _REDO_FOR_A_STOP if failure else -1
    if options.batch and simulation.engine.executed <= worth_redoing:
        was_proved = simulation.is_endless and not doubtful
        # In issue order the watchdog looks at other moments, so it can miss a hang that it proved.
        most = min(options.max_instructions, _REDO_FOR_A_PROOF)
        brief = options._replace(max_instructions=most)
        simulation, failure = attempt(False, brief if was_proved else options)
        if was_proved and isinstance(failure, LimitError) and not simulation.is_endless:
            simulation, failure = attempt(True)
    result = Result(simulation, failure)
    if simulation.options.batch:
        note_batched_races(result, "--no-batch")
    if result.wrong_elements:
        again = Simulation(program, machine, simulation.options._replace(check=False))
        from simtasm.runtime.culprits import WriteWatch

        watch = WriteWatch(again.engine.code, list(result.wrong_elements.values()))
        again.engine.observe(watch)
        _run(again, inputs, progress)
        for position, element in result.wrong_elements.items():
            found = result.diagnostics[position]
            result.diagnostics[position] = found._replace(notes=watch.notes(element) + found.notes)
    return result


def _run(
    simulation: Simulation,
    inputs: Mapping[str, ArrayLike],
    progress: Callable[[Progress], None] | None,
) -> Error | None:
    try:
        simulation.start_program(inputs)
        simulation.run(progress=progress)
    except (FaultError, LimitError) as stop:
        return stop
    except KeyboardInterrupt:
        from simtasm.runtime.stuck import explain_interrupt

        raise Interrupted(explain_interrupt(simulation.scheduler)) from None
    return None


def note_batched_races(result: Result, option: str) -> None:
    """Says, on the first race, that its outcome was not worked out cycle by cycle."""
    for position, found in enumerate(result.diagnostics):
        if found.code == "race":
            text = (
                "to save time, waves were not executed cycle by cycle, so the values may differ"
                f" from those that this race gives in issue order; {option} gives those"
            )
            program = result.program
            kernel = program.routines[program.find_kernel(result.launches[0]["kernel"])]
            note = Note(program.language_of(kernel).say(text))
            result.diagnostics[position] = found._replace(notes=(*found.notes, note))
            return
