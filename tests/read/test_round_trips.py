"""Tables written by other programs give back their numbers or an error, and never other numbers."""

import csv
import io
import math
import random

import numpy as np
import pandas as pd
import polars as pl
import pytest

from actcli.errors import ActError
from tests.read.reading import as_lists, read

LABELS = [
    "cat",
    "dog",
    "big cat",
    "a,b",
    "a;b",
    'say "hi"',
    '"',
    "##ing",
    "#",
    "# of items",
    "item #3",
    " the",
]
LABELS += [
    "two\nlines",
    "猫",
    "x4",
    "7b",
    "2024-01-05",
    "a\tb",
    "[CLS]",
    "=1+1",
    "it's",
    "// note",
    "a\u2028b",
]
NAMES = ["a", "b", "logit", "my score", "p (%)", "猫", "class_0", "1st"]


class Table:
    """Decimals, so that each column's type can be seen; some cells are missing, but never a whole row."""

    def __init__(self, rng):
        height, width = rng.randint(3, 7), rng.choice([1, 1, 2, 3, 4])
        self.numbers = [
            [round(rng.gauss(0, 10 ** rng.randint(-1, 3)), 3) + 0.0005 for _ in range(width)]
            for _ in range(height)
        ]
        if width > 1 and rng.random() < 0.2:
            self.numbers[rng.randrange(height)][rng.randrange(width)] = math.nan
        self.labels = [rng.choice(LABELS) for _ in range(height)] if rng.random() < 0.5 else None
        if self.labels:
            self.labels[-1] = "last"  # lines that all start with # are only comments
        self.names = rng.sample(NAMES + ["w,x"] * (width > 1), width)  # alone, "w,x" over 1,5 is two columns
        self.delimiter = rng.choice(",,;\t")
        self.header = rng.random() < 0.7


def by_pandas(table, rng):
    frame = pd.DataFrame(table.numbers, table.labels, rng.choice([table.names, table.names, None]))
    if table.labels:
        frame.index.name = rng.choice([None, "name"])
    return frame.to_csv(
        sep=table.delimiter,
        header=table.header,
        index=bool(table.labels) or (table.header and rng.random() < 0.5),  # a bare index is just a column
        index_label=rng.choice([None, None, False]),
        decimal=rng.choice(".," if table.delimiter != "," else "."),
        na_rep=rng.choice(["", "NA", "nan", "#N/A"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL] * 2 + [csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    )


def by_pandas_printing(table, rng):
    frame = pd.DataFrame(table.numbers, table.labels, rng.choice([table.names, None]))
    return frame.to_string(float_format=lambda x: repr(float(x)))


def by_polars(table, rng):
    columns = dict(zip(table.names, zip(*table.numbers, strict=True), strict=True))
    frame = pl.DataFrame(({"name": table.labels} if table.labels else {}) | columns).fill_nan(None)
    return frame.write_csv(
        separator=table.delimiter,
        include_header=table.header,
        include_bom=rng.random() < 0.2,
        null_value=rng.choice(["", "null"]),
        quote_style=rng.choice(["necessary", "always", "non_numeric"]),
    )


def by_csv(table, rng):
    text = io.StringIO(newline=rng.choice(["", "\r\n"]))  # the second is the classic slip on Windows
    writer = csv.writer(
        text, delimiter=table.delimiter, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    )
    if table.header:
        writer.writerow(["name"] * bool(table.labels) + table.names)
    for position, row in enumerate(table.numbers):
        writer.writerow(
            (table.labels or [])[position : position + 1] + ["" if math.isnan(x) else x for x in row]
        )
    return text.getvalue()


def by_savetxt(table, rng):
    text, delimiter = io.StringIO(), rng.choice([" ", ",", "\t", ";", ", "])
    header = delimiter.join(table.names) if table.header else ""
    np.savetxt(
        text,
        table.numbers,
        rng.choice(["%.18e", "%.17g", "%28.17g"]),
        delimiter,
        header=header,
        comments=rng.choice(["# ", ""]),
    )
    return text.getvalue()


@pytest.mark.parametrize("write", [by_pandas, by_pandas_printing, by_polars, by_csv, by_savetxt])
def test_the_same_numbers_or_an_error(write, thorough):
    count, answered = 60_000 if thorough else 1200, 0
    for seed in range(count):
        rng = random.Random(seed)
        table = Table(rng)
        text = write(table, rng)
        try:
            rows = as_lists(read(text, as_vectors=True)[1])
        except ActError:
            continue
        assert repr(rows) == repr(table.numbers), text
        answered += 1
    assert answered > count / 3  # refusing everything would be no reader
