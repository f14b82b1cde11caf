import multiprocessing
import os
import time

import pebble

from simtasm.pool import Lost, run_each


def job(item):
    if item == "raise":
        raise ValueError("no good")
    if item == "die":
        os._exit(9)
    if item == "hang":
        time.sleep(600)
    return item * item


def test_a_bad_job_costs_only_its_own_result(capfd):
    items = [2, "raise", 3, "die", "hang", 4, lambda: None, 5]
    results = dict(run_each(job, items, workers=2, timeout=2))
    assert [results[index] for index in (0, 2, 5, 7)] == [4, 9, 16, 25]
    assert results[1] == Lost("ValueError: no good")
    assert results[3] == Lost("its process ended with exit code 9")
    assert results[4] == Lost("it ran for more than 2 s", timed_out=True)
    assert "pickle" in results[6].reason
    assert capfd.readouterr().err == ""
    assert multiprocessing.active_children() == []


def test_leaving_early_stops_the_workers():
    results = run_each(job, ["hang", 3], workers=2)
    assert next(results) == (1, 9)
    results.close()
    assert multiprocessing.active_children() == []


def test_no_items_start_no_worker():
    assert list(run_each(job, [])) == []


def test_a_worker_that_is_still_starting_when_the_pool_stops_prints_nothing(capfd, monkeypatch):
    stop_process = pebble.pool.process.stop_process

    def stop_once_started(worker):
        worker.join(3)  # it ends by itself on finding its pipe closed, or its locks gone
        stop_process(worker)

    monkeypatch.setattr(pebble.pool.process, "stop_process", stop_once_started)
    monkeypatch.setattr(pebble.CONSTS, "sleep_unit", 0.001)
    ((_, result),) = run_each(job, [lambda: None], workers=1)
    assert "pickle" in result.reason
    assert capfd.readouterr().err == ""
