"""Whatever bytes a worker or a student sends, the trusted side gives a value or a clear refusal."""

import contextlib

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.authoring.assertions import mismatch
from grader.authoring.showing import show
from grader.errors import Rejected
from grader.sandbox.worker import codec, protocol
from grader.sandbox.worker.wire import Unsendable
from grader.submission.answers import find_answers
from grader.submission.program import Program

from .support import REFERENCE, SIGMOID, notebook

seeded = settings(max_examples=200, derandomize=True, database=None, deadline=None)

keys = st.text(max_size=3) | st.integers(-5, 5) | st.tuples(st.text(max_size=2), st.booleans())
leaves = (
    st.none()
    | keys
    | st.integers(-(2**70), 2**70)
    | st.floats()
    | st.sets(keys, max_size=3)
    | arrays.arrays(
        st.sampled_from("?bqfd"), arrays.array_shapes(min_dims=0, min_side=0, max_side=2)
    )
)
values = st.recursive(
    leaves,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys, inner),
    max_leaves=6,
)


@st.composite
def damaged(draw, originals, scraps):
    data = draw(originals)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(scraps) + data[start + draw(st.integers(0, 3)) :]
    return data


@seeded
@given(values)
def test_values_survive_the_journey(value):
    data = codec.encode(value)
    assert codec.encode(codec.decode(data)) == data
    assert show(codec.decode(data)) == show(value)


@seeded
@given(st.lists(st.sampled_from([np.float64(0.5)] * 4 + [np.int8(3), 0.5, 2**70, "a", None])))
def test_features_of_mixed_types_keep_their_types_and_order(numbers):
    features = {str(position): each for position, each in enumerate(numbers)}
    assert repr(codec.decode(codec.encode(features))) == repr(features)


@pytest.mark.parametrize("container", [list, tuple])
@pytest.mark.parametrize("part", [np.ones(2), ["a"]])
def test_a_part_that_occurs_twice_is_still_one_object(container, part):
    first, second, third = codec.decode(codec.encode(container([part, part.copy(), part])))
    assert first is third is not second


@seeded
@given(damaged(values.map(codec.encode), st.binary(max_size=3)) | st.binary())
def test_a_damaged_value_is_refused_or_plain(data):
    with contextlib.suppress(Unsendable):
        value = codec.decode(data)
        assert isinstance(show(value), str)
        assert mismatch(value, np.array([0.123, 4.56])) is not None


@seeded
@given(
    damaged(
        st.just(
            bytes(
                protocol.framed(
                    protocol.Replies([protocol.Reply(b"x", protocol.Raised("crash", "m"))])
                )
            )[4:]
        ),
        st.binary(max_size=3),
    )
)
def test_a_damaged_message_is_refused_or_typed(data):
    with contextlib.suppress(msgspec.MsgspecError, ValueError):
        assert isinstance(protocol.read_response(data), protocol.Response)


@pytest.mark.parametrize("value", [{"n": 2**70}, [1, 2**70], ({"n": [-(2**70)]},)], ids=str)
def test_a_huge_integer_survives_in_any_container(value):
    assert codec.decode(codec.encode(value)) == value


@pytest.mark.parametrize("code", "?bBiqQefdg")
def test_a_results_numpy_numbers_keep_their_values(code):
    numbers = np.array([0, 1, 100.5]).astype(code)
    value = [list(numbers), tuple(numbers), dict(zip("abc", numbers, strict=True))]
    assert codec.decode(codec.encode(value)) == value
    assert codec.decode(codec.encode(value))[0][0].dtype == numbers.dtype


def test_deep_nesting_is_refused():
    data = b"\xc0"
    for _ in range(3000):
        data = b"\x91" + msgspec.msgpack.encode(msgspec.msgpack.Ext(3, data))
    for bomb in (data, b"\x91" * 100_000):
        with pytest.raises(Unsendable):
            codec.decode(bomb)


SCRAPS = st.sampled_from(
    [
        *"()[]'\"\\:\n\t%!@\0\f é#=",
        '"""',
        "\n%%time\n",
        "\nelse:\n",
        "\ndef ",
        "\nfrom . import *\n",
        "\nreturn\n",
    ]
)


@seeded
@given(damaged(st.just(REFERENCE[:1500]), SCRAPS))
def test_damage_elsewhere_never_breaks_the_loader(kit, code):
    files = {"s/hw.ipynb": notebook(code, SIGMOID).encode()}
    assert Program(files, kit).is_written("sigmoid")


@seeded
@given(
    st.sampled_from(["hw.py", "hw.ipynb"]),
    damaged(st.sampled_from([SIGMOID, notebook(SIGMOID)]).map(str.encode), st.binary(max_size=3)),
)
def test_a_damaged_file_is_read_or_rejected(kit, name, content):
    with contextlib.suppress(Rejected):
        program = Program({f"s/{name}": content}, kit)
        assert not program.is_written("softmax")
        assert find_answers({}, program.sources, "").by_number == {}


@pytest.mark.parametrize("odd", [3, -0.0, 0.5, 256, -1, np.nan, np.inf])
@pytest.mark.parametrize("order", "CF")
def test_a_large_array_of_counts_crosses_bit_for_bit(odd, order):
    values = np.zeros((150, 100), order=order)
    values[7, 9], values.flags.writeable = odd, order == "C"
    crossed = codec.decode(data := codec.encode(values))
    assert (crossed.tobytes(), crossed.dtype, crossed.flags) == (
        values.tobytes(),
        values.dtype,
        values.flags,
    )
    assert (len(data) < 20_000) == (odd == 3)
