"""What the encoder and the decoder agree on: the tags of msgpack's extensions, and the limits."""

import struct

import numpy as np

LARGEST_VALUE = 8 * 2**20
TOO_DEEP = "it is nested too deeply, or contains itself"
# Objects are numbered from here on where the numbers mean nothing outside one value.
WITHIN_ONE_VALUE = 2**40

ARRAY, NUMBER, SCALAR, TUPLE, HANDLE, BUILT, NUMBERED, AGAIN, VIEW, COPY, NARROW = range(11)
# NumPy's everyday scalars come by the thousand, so they skip an array's header.
DTYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()]
NUMBER_CODES = {dtype.type: bytes([index]) for index, dtype in enumerate(DTYPES)}
FLOAT_CODE, FLOAT = NUMBER_CODES[np.float64][0], struct.Struct("=Bd")


class Unsendable(Exception):
    """A value that is too large or too deep to send, or bytes that are no value."""
