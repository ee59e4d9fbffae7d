"""Encodes, decodes and fingerprints values, where no object needs to be kept behind a handle."""

from typing import Any

from .decoder import Decoder
from .encoder import Encoder
from .handle import Handle
from .libraries import Role
from .memo import address
from .wire import Unsendable


def encode(value: object) -> bytes:
    return Encoder().encode(value)  # A new one each time, as threads may call this.


def decode(data: bytes) -> Any:
    return _decoder.decode(data)


def fingerprint(value: object, role: Role = "state") -> bytes | None:
    """Changes when the value does. Of an object that cannot cross, only its identity counts."""
    try:
        return _by_identity[role].encode(value)
    except Unsendable:
        return None


_decoder = Decoder()
_by_identity = {
    "state": Encoder(lambda kept: Handle(address(kept), ""), "state"),
    "value": Encoder(lambda kept: Handle(address(kept), ""), "value"),
}
