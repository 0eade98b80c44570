"""Take several scenarios through the pipeline, so that one failing does not stop the others."""

from __future__ import annotations

import contextlib
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from baserate.errors import BaserateError, Problem
from baserate.job import Job
from baserate.pool import cores, process_pool
from baserate.progress import reading
from baserate.publish.slugs import slug_clashes
from baserate.render.pdf import load_weasyprint, report_pdf
from baserate.scenario.files import find

if TYPE_CHECKING:
    from baserate.build import Result


def build_all(paths: Sequence[Path], job: Job) -> Iterator[tuple[Path, Result]]:
    scenarios, refused = _scenarios(paths)
    if len(scenarios) > 1 and cores() > 1:
        with process_pool(min(cores(), len(scenarios))) as pool:
            futures = [pool.submit(_build, path, job, alone=False) for path in scenarios]
            for path, future in zip(scenarios, futures, strict=True):
                yield path, _caught(path, future.result)
    elif scenarios and "pdf" in job.formats and cores() > 1:
        # WeasyPrint is the slowest import, so a worker loads it while the audit is computed.
        with process_pool(1) as pool:
            pool.submit(_warm_up)
            yield (
                scenarios[0],
                _build(
                    scenarios[0], job, printer=lambda page: pool.submit(report_pdf, page).result()
                ),
            )
    else:
        yield from ((path, _build(path, job)) for path in scenarios)
    yield from _failed(refused)


def check_all(paths: Sequence[Path], today: date) -> Iterator[tuple[Path, Result]]:
    from baserate.build import Result, audit_of

    def check(path: Path) -> Result:
        with reading(path.name, alone=True) as progress:
            audit_of(path, today, progress=progress)
        return Result()

    scenarios, refused = _scenarios(paths)
    yield from ((path, _caught(path, partial(check, path))) for path in scenarios)
    yield from _failed(refused)


def _scenarios(paths: Sequence[Path]) -> tuple[list[Path], dict[Path, Sequence[Problem]]]:
    """The scenarios to take up, and the paths that are refused outright."""
    refused: dict[Path, Sequence[Problem]] = {}
    for path in paths:
        try:
            find([path])
        except BaserateError as error:
            refused[path] = error.problems
    found = find(path for path in paths if path not in refused)
    refused |= {path: [problem] for path, problem in slug_clashes(found).items()}
    return [path for path in found if path not in refused], refused


def _failed(refused: dict[Path, Sequence[Problem]]) -> Iterator[tuple[Path, Result]]:
    from baserate.build import Result

    return ((path, Result(problems=list(problems))) for path, problems in refused.items())


def _warm_up() -> None:
    with contextlib.suppress(BaserateError):  # reported when a PDF is really wanted
        load_weasyprint()


def _build(path: Path, job: Job, alone: bool = True, **options: Any) -> Result:
    from baserate.build import build_report

    with reading(path.name, alone) as progress:
        return _caught(path, partial(build_report, path, job, progress, **options))


def _caught(path: Path, work: Callable[[], Result]) -> Result:
    """The result, with any failure among its problems and every problem given a place."""
    from baserate.build import Result

    try:
        result = work()
    except BaserateError as error:
        result = Result(problems=list(error.problems))
    except (BrokenExecutor, MemoryError):
        message = (
            "the build was stopped, most likely for lack of memory. Build this scenario alone."
        )
        result = Result(problems=[Problem(message)])
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(frame.filename).name}:{frame.lineno}"
        message = (
            f"internal error: {error!r} at {where}. This is a fault in Baserate; please report it."
        )
        result = Result(problems=[Problem(message)])
    result.problems = [replace(p, place=p.place or str(path)) for p in result.problems]
    return result
