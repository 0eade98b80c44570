"""The same export under two names, which would count every case twice."""

from pathlib import PurePath

from baserate.errors import refusal
from baserate.reading.sources.files import File
from baserate.values.spelling import quoted


class Copies:
    def __init__(self) -> None:
        self._seen: dict[object, list[File]] = {}

    def look_at(self, file: File, rows: int) -> None:
        """Files with no rows are alike and harmless, and so are those of different partitions."""
        if not rows:
            return
        path = PurePath(file.origin)
        stem = path.name.removesuffix(path.suffix if file.is_packed else "").rpartition(".")[0]
        same_start = self._seen.setdefault((rows, *file.partition.items(), file.head_digest), [])
        same_name = self._seen.setdefault((rows, path.parent, stem or path.name), [])
        twins = [other for other in same_start if other.digest() == file.digest()]
        twins += [other for other in same_name if other.format != file.format]
        if twins:
            raise refusal(
                f"{quoted(twins[0].origin)} and {quoted(file.origin)} hold the same table twice. "
                "Delete the copy, or narrow the path.",
                "data",
                "path",
            )
        same_start.append(file)
        same_name.append(file)
