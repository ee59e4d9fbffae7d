"""Turns bytes into values, of a closed set of types, so that a reply runs no one's code."""

import contextlib
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from . import arrays, libraries
from .adapters import BUILDERS
from .handle import Handle
from .memo import Memo
from .wire import (
    AGAIN,
    ARRAY,
    BUILT,
    COPY,
    DTYPES,
    FLOAT,
    FLOAT_CODE,
    HANDLE,
    LARGEST_VALUE,
    NARROW,
    NUMBER,
    NUMBERED,
    SCALAR,
    TUPLE,
    VIEW,
    WITHIN_ONE_VALUE,
    Unsendable,
)

# What a value may come to once each part that occurs twice, and each range, is written out.
_LARGEST_EXPANSION = 8 * LARGEST_VALUE
_read_handle = msgspec.msgpack.Decoder(Handle).decode


class Decoder:
    def __init__(
        self, revive: Callable[[Handle, list[Any]], Any] = lambda handle, _: handle
    ) -> None:
        """`revive` gives what each handle is to stand as. That of a copy comes with its parts."""
        self._revive = revive
        self._parse = msgspec.msgpack.Decoder(ext_hook=self._foreign).decode

        self._memo: Memo | None = None
        self._own_memo: Memo | None = None
        self._expansion, self._sizes = 0, dict[int, int]()

    def decode(self, data: bytes, memo: Memo | None = None) -> Any:
        self._memo, self._expansion = memo, 0
        try:
            return self._parse(data)
        except Unsendable:
            raise
        except MemoryError:
            raise Unsendable("it unpacks to more than the limit of memory") from None
        except Exception as error:  # Each type's constructor has errors of its own.
            raise Unsendable("it is not well-formed data") from error
        finally:
            self._memo = self._own_memo = None
            self._sizes.clear()

    def _expand(self, size: int) -> None:
        self._expansion += size
        if self._expansion > _LARGEST_EXPANSION:
            raise Unsendable(f"written out, it takes more than {_LARGEST_EXPANSION >> 20} MB")

    def _foreign(self, code: int, data: memoryview) -> Any:
        if code == ARRAY:
            return arrays.from_bytes(data)
        if code == NUMBER:
            if data[0] == FLOAT_CODE:
                return np.float64(FLOAT.unpack(data)[1])
            return np.frombuffer(data, DTYPES[data[0]], 1, 1)[0]
        if code == TUPLE:
            return tuple(self._parse(data))
        if code == SCALAR:
            return arrays.from_bytes(data)[()]
        if code == HANDLE:
            return self._revive(_read_handle(data), [])
        if code == NARROW:
            self._expand(8 * len(data))
            return arrays.widened(arrays.from_bytes(data))
        if code == COPY:
            handle, parts = self._parse(data)
            return self._revive(msgspec.convert(handle, Handle), parts)
        if code == BUILT:
            builder, *parts = self._parse(data)
            value = (BUILDERS.get(builder) or libraries.adapter_named(builder).build)(*parts)
            if type(value) is range:
                self._expand(len(value))
            return value
        if code == NUMBERED:
            before = self._expansion
            number, value = self._parse(data)
            self._sizes[number] = len(data) + self._expansion - before
            return self._memo_of(number).revive(number, value)
        if code == AGAIN:
            self._expand(self._sizes[number := self._parse(data)])
            return self._memo_of(number).objects[number]
        if code == VIEW:
            number, values, base, start, strides = self._parse(data)
            memo, self._sizes[number] = self._memo_of(number), len(data)
            return memo.revive(number, _view(values, memo.objects.get(base), start, strides))
        raise ValueError("unknown type")

    def _memo_of(self, number: int) -> Memo:
        if self._memo and number < WITHIN_ONE_VALUE:
            return self._memo
        self._own_memo = self._own_memo or Memo()
        return self._own_memo


def _view(values: np.ndarray, base: Any, start: int, strides: list[int]) -> np.ndarray:
    """The same values in the memory of `base`, if that is where they are."""
    if type(base) is np.ndarray and base.dtype == values.dtype and not base.dtype.hasobject:
        with contextlib.suppress(ValueError, TypeError):  # NumPy checks the bounds.
            view = np.ndarray(values.shape, values.dtype, base.ravel("K"), start, strides)
            return view if view.tobytes() == values.tobytes() else values
    return values
