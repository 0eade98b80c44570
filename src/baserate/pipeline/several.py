"""Take several scenarios through the pipeline, so that one failing does not stop the others."""

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from baserate.errors import BaserateError, Problem
from baserate.pipeline.auditing import audited
from baserate.pipeline.build import build_report
from baserate.pipeline.failure import list_unbuilt, report_failure
from baserate.pipeline.job import Job, Result, Watch
from baserate.pipeline.pool import cores, process_pool
from baserate.publish.figures import settings_of
from baserate.publish.site.history import History
from baserate.publish.site.identity import Home, homes_of
from baserate.publish.site.slugs import slug_clashes
from baserate.scenario.files import find
from baserate.scenario.load import load_if_sound

Outcomes = Iterator[tuple[Path, Result]]


def build_all(paths: Sequence[Path], job: Job) -> Outcomes:
    scenarios, missing = find(paths)
    homes, clashes = homes_of(scenarios, job.out, _describes)
    if min(cores(), len(homes)) > 1:
        built = _side_by_side(homes, replace(job, alone=False))
    else:
        built = ((path, _build(path, home, job)) for path, home in homes.items())
    unbuilt = list(clashes)
    for path, result in built:
        # Failures are reported from here, as a worker that was killed cannot report its own.
        if result.folder is None:
            result = _caught(path, partial(report_failure, path, homes[path].slug, job, result))
        if result.unbuilt:
            unbuilt.append(path)
        yield path, result
    yield from _refused(missing | clashes)
    if (noted := _caught(job.out, partial(list_unbuilt, scenarios, unbuilt, job))).problems:
        yield job.out, noted


def check_all(paths: Sequence[Path], today: date, watch: Watch) -> Outcomes:
    def check(path: Path) -> Result:
        with watch(path.name, True) as progress, audited(path, today, progress=progress):
            return Result()

    scenarios, missing = find(paths)
    clashes = slug_clashes(scenarios)
    yield from ((p, _caught(p, partial(check, p))) for p in scenarios if p not in clashes)
    yield from _refused(missing | clashes)


def problems_of(error: Exception) -> Sequence[Problem]:
    """Any failure in words, since a traceback helps no reader of a scheduler's log."""
    if isinstance(error, BaserateError):
        return error.problems
    if isinstance(error, BrokenExecutor | MemoryError):
        return [Problem("the work was stopped, most likely for lack of memory.")]
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(frame.filename).name}:{frame.lineno}"
    cure = "This is a fault in Baserate; please report it."
    return [Problem(f"internal error: {error!r} at {where}. {cure}")]


def _refused(problems: Mapping[Path, Problem]) -> Outcomes:
    return ((path, Result(problems=[problem])) for path, problem in problems.items())


def _describes(path: Path, history: History) -> bool:
    scenario, last = load_if_sound(path), history.current
    if scenario is None or scenario.title != last.summary["title"]:
        return False
    return bool(settings_of(scenario) == last.figures["settings"])


def _side_by_side(scenarios: Mapping[Path, Home], job: Job) -> Outcomes:
    interrupted = []
    with process_pool(min(cores(), len(scenarios))) as pool:
        futures = [pool.submit(_build, path, home, job) for path, home in scenarios.items()]
        for path, future in zip(scenarios, futures, strict=True):
            if future.exception():
                interrupted.append(path)
            else:
                yield path, future.result()
    # A worker that is killed takes the whole pool with it, so each gets a second try by itself.
    for path in interrupted:
        with process_pool(1) as pool:
            yield path, _caught(path, pool.submit(_build, path, scenarios[path], job).result)


def _build(path: Path, home: Home, job: Job) -> Result:
    return _caught(path, partial(build_report, path, home, job))


def _caught(path: Path, work: Callable[[], Result]) -> Result:
    """The result, with any failure among its problems and every problem given a place."""
    try:
        result = work()
    except Exception as error:
        result = Result(problems=problems_of(error))
    placed = [replace(problem, place=problem.place or str(path)) for problem in result.problems]
    return replace(result, problems=placed)
