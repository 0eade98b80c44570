"""Where a table starts: its header, and the wanted columns in it."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from baserate.core.inputs import MAX_RULES
from baserate.errors import BaserateError, Problem, refusal
from baserate.reading.missing import MISSING
from baserate.reading.table import Wanted
from baserate.values import dates, numbers
from baserate.values.spelling import fold, listing, quoted, suggestion

HEAD_ROWS = 200

TOTAL = (
    "(?:total[est]?|totales|totaal|sum|summ?[ae]|somme|(?:ins)?gesamt|(?:zwischen|gesamt)summe"
    "|(?:gesamt)?ergebnis|razem|toplam|összesen|итого|всего|[合小総]計|[合小总]计)"
)


def names_held(row: Sequence[str], wanted: Sequence[Wanted]) -> int:
    cells = set(map(_spaced, row))
    return sum(_spaced(column.name) in cells for column in required(wanted))


def required(wanted: Sequence[Wanted]) -> list[Wanted]:
    return [column for column in wanted if column.find is None and not column.many]


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[Wanted]) -> int:
    """The first row with the most wanted names; with none, the first that is about full."""
    best, most = 0, 0
    for index, row in enumerate(rows):
        if (held := names_held(row, wanted)) > most:
            best, most = index, held
            if held == len(required(wanted)):
                break
    if most:
        return best
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    fullest = max(filled, default=0)
    # An index column often has no name, so a header can be one cell short.
    enough = max(fullest - 1, min(fullest, 2))
    return next((index for index, cells in enumerate(filled) if cells >= enough), 0)


def locate(header: Sequence[str], wanted: Sequence[Wanted], origin: str) -> dict[Wanted, int]:
    """Each wanted column's position, or every missing and doubled name at once.

    An optional column that is not there is left out.
    """
    present = [cell.strip() for cell in header if cell.strip()]
    positions, problems = {}, []
    for column in _expanded(header, wanted, origin):
        name = column.find(header) if column.find else column.name
        if name is None:
            continue
        found = named(header, name)
        if len(found) == 1:
            positions[column] = found[0]
            continue
        if found:
            message = (
                f"{origin} has {len(found)} columns named {quoted(name)}. "
                "Rename all but one of them."
            )
        else:
            message = (
                f"{origin} has no column {quoted(column.name)}.{suggestion(column.name, present)}"
                f" Its columns are {listing(present, 40) or 'unnamed'}."
            )
            if column.key[:2] == ("data", "positives") and column.kind == "id":
                message += " Name the one with the ids, as in positives: {path: FILE, id: COLUMN}."
        problems.append(Problem(message, key=column.key))
    if problems:
        raise BaserateError(problems)
    return positions


def _expanded(header: Sequence[str], wanted: Sequence[Wanted], origin: str) -> list[Wanted]:
    """With each pattern replaced by the columns that it matches and that have no other role."""
    columns = [column for column in wanted if not column.many]
    others = (column.name for column in columns if column.key[-1] != "rules")
    taken = {at for name in others for at in named(header, name)}
    free = [cell for at, cell in enumerate(header) if cell.strip() and at not in taken]
    for pattern in (column for column in wanted if column.many):
        found = matching(free, pattern.name)
        if not found:
            raise refusal(
                f"rules: no column of {origin} matches {quoted(pattern.name)}. Its other columns "
                f"are {listing(free, 40) or 'none'}. Write a pattern of the rules' columns, in "
                "which * stands for any letters, or list them.",
                *pattern.key,
            )
        if len(found) > MAX_RULES:
            raise refusal(
                f"rules: {quoted(pattern.name)} matches {len(found):,} columns of {origin}, more "
                f"than the limit of {MAX_RULES:,}. Narrow it, or audit the rules in several sets.",
                *pattern.key,
            )
        columns += [Wanted(name, pattern.key, pattern.kind) for name in dict.fromkeys(found)]
    return columns


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def matching(names: Sequence[str], pattern: str) -> list[str]:
    """Capitals count if any name has them as typed, so that R* leaves out "region"."""
    pattern = pattern.replace("[", "[[]")
    for form in (str.strip, fold, _spaced):
        if found := [name for name in names if fnmatchcase(form(name), form(pattern))]:
            return found
    return []


def named(header: Sequence[str], name: str) -> list[int]:
    """The positions of the cells that spell the name most nearly."""
    for form in (str, fold, _spaced):
        sought = form(name)
        if found := [index for index, cell in enumerate(header) if form(cell) == sought]:
            return found
    return []


def words_of(name: str) -> list[str]:
    """Of a column's name, whether written card_id, cardId or Card ID."""
    return re.findall(r"[^\W_]+", fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)))


def _spaced(name: str) -> str:
    """Reporting tools head the column payment_id as Payment Id."""
    return fold(name).replace("_", " ")


def refuse_headless(header: Sequence[str], rows: Sequence[Sequence[str]], place: str) -> None:
    """Without a header, the first case would name the columns and not be counted."""
    cells = [cell.strip() for cell in header]
    filled = [cell for cell in cells if cell]
    if filled == [str(number) for number in range(len(filled))]:
        return  # as pandas numbers its columns
    has_figures = any(_kind(cell) for cell in filled)
    if not has_figures and any(_kind(cell.strip()) for row in rows[:20] for cell in row):
        # Files that were joined repeat their header, which does not make it a case.
        rows = [row for row in rows if [cell.strip() for cell in row] != cells]
    verdicts = [
        _is_like(cell, {row[at].strip() for row in rows if at < len(row)})
        for at, cell in enumerate(cells)
        if cell
    ]
    if False not in verdicts and (any(verdicts) if has_figures else all(verdicts) and filled[1:]):
        raise refusal(
            f"there is no header: the first row, {listing(filled, 4)}, looks like a case. "
            "Add a row above it that names the columns.",
            place=place,
        )


def _is_like(heading: str, below: set[str]) -> bool | None:
    """Whether a heading looks like the cells below it. None where text does not tell."""
    values = [value for value in sorted(below) if fold(value) not in MISSING]
    kinds = {_kind(value) for value in values[:20]}
    if fold(heading) in MISSING or not values:
        return None
    if len(kinds) > 1 or kinds == {None}:
        return heading in below or None
    if set(values) <= {"0", "1", "-1"}:
        return heading in ("0", "1", "-1")
    return _kind(heading) in kinds


def _kind(cell: str) -> str | None:
    if len(cell) > 50 or not re.search(r"\d", cell):
        return None
    if numbers.readings(cell):
        return "number"
    is_date = dates.readings(re.sub(dates.TIME_OF_DAY, r"\1", cell)) or dates.start_of_period(cell)
    return "date" if is_date else None
