"""Values put aside: in memory up to a limit, and beyond it in an unnamed temporary file."""

import io
import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from baserate.errors import refusal


class Spool:
    """Any thread may use it. The file goes when the spool does, or sooner by `close`."""

    def __init__(self, in_memory: int = 1) -> None:
        self._file = tempfile.SpooledTemporaryFile(in_memory)  # noqa: SIM115
        self._lock = threading.Lock()
        self.close = weakref.finalize(self, self._file.close)

    def put(self, value: object) -> int:
        """The offset at which `get` finds it."""
        with self._in_turn():
            offset = self._file.seek(0, io.SEEK_END)
            pickle.dump(value, self._file, protocol=5)
            self._file.flush()
        return offset

    def get(self, offset: int) -> Any:
        with self._in_turn():
            self._file.seek(offset)
            return pickle.load(self._file)

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except OSError as error:
            raise refusal(
                f"the cases do not fit in the temporary folder: {error.strerror}. "
                "Set TMPDIR to a folder with more room.",
                "data",
            ) from error
