"""Named values in one file, each read only when it is wanted.

They are pickled. Only the staff's build writes these files, and no worker can reach them.
"""

import contextlib
import io
import pickle
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..files import write_atomically, zipped
from ..sandbox.worker import codec, libraries
from ..sandbox.worker.wire import Unsendable

# The protocol under which every supported NumPy reads the arrays of every other.
PICKLE_PROTOCOL = 4


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A library's own pickles may not open under another version of it."""
        if libraries.adapter_for(type(value)):
            with contextlib.suppress(Unsendable):
                return codec.decode, (codec.encode(value),)
        return NotImplemented


def pickled(value: object) -> bytes:
    _Pickler(file := io.BytesIO(), PICKLE_PROTOCOL).dump(value)
    return file.getvalue()


def write_store(path: Path, values: Mapping[str, Any]) -> None:
    write_atomically(path, zipped({name: pickled(value) for name, value in values.items()}))


class Store(Mapping[str, Any]):
    def __init__(self, path: Path) -> None:
        # Held in memory, because forked jobs would share one position in an open file.
        self._archive = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
        self._values: dict[str, Any] = {}
        self.size = sum(entry.file_size for entry in self._archive.infolist())

    def __getitem__(self, name: str) -> Any:
        if name not in self._values:
            self._values[name] = pickle.loads(self._archive.read(name))
        return self._values[name]

    def __contains__(self, name: object) -> bool:
        return name in self._archive.NameToInfo

    def __iter__(self) -> Iterator[str]:
        return iter(self._archive.NameToInfo)

    def __len__(self) -> int:
        return len(self._archive.NameToInfo)
