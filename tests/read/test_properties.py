"""The fast route agrees with the general one, and no input gets past our own errors."""

import collections
import io
import math
from unittest import mock

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import save

from actcli.core.arithmetic.number_formats import FLOAT16
from actcli.errors import ActError
from actcli.read import table
from actcli.read.read_options import ReadOptions
from actcli.read.source import read_arguments, read_stream
from tests.read.reading import as_lists, read, values

many = settings(max_examples=max(settings().max_examples, 1000))

GOOD = ["1", "-0", "2.5", "-1e-3", "12", "345", "+4", ".5", "6.", "inf", "NaN", "−7", "８"]
ODD = [
    "",
    " ",
    "1,5",
    "1,234",
    "1.234",
    "05",
    "1e400",
    "1_0",
    "true",
    "x",
    "0x3c00",
    '"9"',
    '"1,5"',
    "#",
    "1 2",
    "NA",
]
ODD += ['"a b"', "\t", ";", ",", "\xa0", "[1]", '"', "#N/A", "\x0c", "，"]
ODD += [
    "+-1",
    "-+1",
    "--inf",
    "+inf",
    "-nan",
    "1inf",
    "inf1",
    "1+2",
    "- inf",
    "-Infinity",
    "1e+2",
    '""',
    '"1"2',
    ' "3"',
]
options = st.fixed_dictionaries(
    {},
    optional={
        "decimal_comma": st.just(True),
        "number_format": st.just(FLOAT16),
        "delimiter": st.sampled_from(",;\t "),
        "columns": st.just(("2",)),
    },
)


@st.composite
def tables(draw):
    between, width = draw(st.sampled_from([" ", ",", ", ", ";", "\t", "  ", "，"])), draw(st.integers(1, 3))
    cell = st.sampled_from(GOOD * draw(st.sampled_from([3, 30])) + ODD)
    label = draw(st.sampled_from([[], [], ["cat"], ['"a, b"'], ['"""a"" b"']]))
    lines = [between.join(["name"] * len(label) + list("abc"[:width]))] * bool(label or draw(st.booleans()))
    for _ in range(draw(st.integers(1, 5))):
        count = draw(st.sampled_from([width] * 8 + [0, 1, width + 1]))
        end = draw(st.sampled_from([""] * 8 + [between, " # note", " "]))
        lines.append(between.join(label + draw(st.lists(cell, min_size=count, max_size=count))) + end)
    return draw(st.sampled_from(["\n", "\r\n"])).join(lines)


def outcome(text, **how):
    try:
        numbers, rows = read(text, **how)
    except ActError:
        return "refused"
    return repr(as_lists(rows)), rows.labels, numbers.names


def test_the_fast_route_gives_what_the_general_one_does():
    seen = collections.Counter()

    @many
    @given(tables(), options, st.integers(1, 40))
    def compare(text, chosen, piece):
        with mock.patch("actcli.read.table.read_block", return_value=None) as declined:
            general = outcome(text, **chosen)
        with mock.patch("actcli.read.table.read_rows", wraps=table.read_rows) as general_route:
            assert outcome(text, **chosen) == general
        assert outcome(text, piece=piece, **chosen) == general
        seen["all"] += 1
        if general != "refused" and declined.called and not general_route.called:
            seen["with labels" if general[1] else "bare"] += 1

    compare()
    # Any other example was refused, or compared the general route with itself.
    assert min(seen["bare"], seen["with labels"]) > seen["all"] / 25


@given(st.lists(st.floats(allow_nan=False), min_size=2), st.sampled_from(["{!r}", "{:.17g}", "{:+.20e}"]))
def test_floats_read_back_exactly(numbers, spelling):
    assert values(" ".join(map(spelling.format, numbers))) == [numbers]


def test_a_line_longer_than_one_piece():
    numbers = [*np.random.default_rng(0).normal(size=100_000).tolist(), math.inf]
    for between in (",", " "):
        assert values(between.join(map(repr, numbers)) + "\n1") == [numbers, [1]]


def is_read(data, name="input", key=None):
    """Whether some bytes give numbers. Any error but our own escapes."""
    try:
        numbers = read_stream(io.BufferedReader(io.BytesIO(data)), name, key, ReadOptions(), lambda _: None)
        assert all(rows.values.dtype.kind in "biuf" for rows in numbers.blocks)
    except ActError:
        return False
    return True


FRAGMENTS = [
    *GOOD,
    *ODD,
    *"[](){}<>:='\n\r",
    "tensor(",
    "dtype=f",
    '"a":',
    '{"a":',
    "null",
    "sep=",
    "...",
    "\ufeff",
]


def test_any_bytes_give_numbers_or_our_error():
    verdicts = set()

    @many
    @given(
        st.binary() | st.lists(st.sampled_from(FRAGMENTS)).map("".join).map(str.encode),
        st.sampled_from([None, "a"]),
    )
    def attempt(data, key):
        verdicts.add(is_read(data, key=key))

    attempt()
    assert verdicts == {True, False}


def sample_files():
    array, npy, npz = np.arange(6.0).reshape(2, 3), io.BytesIO(), io.BytesIO()
    np.save(npy, array)
    np.savez_compressed(npz, x=array)
    return [("a.npy", npy.getvalue()), ("a.npz", npz.getvalue()), ("a.safetensors", save({"x": array}))]


def test_damaged_files_give_numbers_or_our_error():
    files, verdicts = dict(sample_files()), set()

    @many
    @given(st.sampled_from(list(files)), st.integers(0, 250), st.integers(0, 3), st.binary(max_size=3))
    def attempt(name, at, removed, inserted):
        data = files[name]
        verdicts.add((name, is_read(data[:at] + inserted + data[at + removed :], name)))

    attempt()
    assert verdicts == {(name, verdict) for name in files for verdict in (True, False)}


@given(
    st.lists(st.from_regex(r"-?(0|[1-9][0-9]{0,3})(\.[0-9]{1,4})?", fullmatch=True), min_size=1, max_size=5),
    st.fixed_dictionaries(dict.fromkeys(["as_vectors", "is_paired", "as_logprobs"], st.booleans())),
)
def test_plain_arguments_are_read_as_the_text_reader_reads_them(words, chosen):
    """As one argument with a space at its end, the same words take the general route."""
    quick, general = (
        read_arguments(each, ReadOptions(**chosen)) for each in (words, [" ".join(words) + " "])
    )
    assert repr(next(iter(quick.blocks)).values.tolist()) == repr(next(iter(general.blocks)).values.tolist())
    assert quick._replace(blocks=None) == general._replace(blocks=None)
