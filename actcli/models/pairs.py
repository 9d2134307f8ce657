"""Two models' outputs side by side, class for class and row for row."""

from collections.abc import Iterator

from actcli.errors import InputError, format_count, format_list, quote
from actcli.models.arrangement import AS_STEPS, IF_BATCHES, Arrangement
from actcli.models.batch import Batch
from actcli.models.row_order import refuse_reordered_rows
from actcli.read.pairing import in_order_of, refuse_other_order
from actcli.rows import RAGGED, Rows


def match_layouts(a: Arrangement, b: Arrangement) -> list[Arrangement]:
    """Both with their classes in one order. Raise unless their shapes agree."""
    if a.width != b.width and RAGGED not in (a.width, b.width):
        can_cut = min(a.width, b.width) > 1 and not any(
            each.vectors.is_rearranged or each.vectors.numbers.by_label for each in (a, b)
        )
        hint = f"If the extra ones are padding, say --columns 1-{min(a.width, b.width)}."
        raise InputError(
            f"a row has {format_count(a.width, 'value')} in A, but {b.width:,} in B.", hint if can_cut else ""
        )
    axes = [[length for length in (each.shape or ())[:-1] if length != 1] for each in (a, b)]
    arrays = [each.vectors.numbers.array for each in (a, b)]
    sizes_differ = arrays[0] is not None and arrays[1] is not None and arrays[0].size != arrays[1].size
    if sizes_differ or (axes[0] != axes[1] and min(map(len, axes)) > 1):
        raise InputError(f"A has the shape {a.source.numbers.shape}, but B has {b.source.numbers.shape}.")
    if axes[0] != axes[1] and (a.source.numbers.is_stacked or b.source.numbers.is_stacked):
        raise InputError(
            f"A has the shape {a.source.numbers.shape} and B {b.source.numbers.shape}, {AS_STEPS}.",
            IF_BATCHES,
        )
    if b.source.argument:
        refuse_reordered_rows(a.source, b.source.argument, first_labels={})  # rows_in_step compares those
    if a.vectors.numbers.by_label or b.vectors.numbers.by_label:
        return _paired_by_label(a, b)
    if a.names and b.names and set(a.names) == set(b.names) and list(a.names) != list(b.names):
        raise InputError("A and B have their columns in different orders.", "Give the order with --columns.")
    return [a, b]


def _paired_by_label(a: Arrangement, b: Arrangement) -> list[Arrangement]:
    if not a.names or not b.names:
        raise InputError(
            f"the scores go by label, but {'B' if a.names else 'A'} has no labels.",
            "Give them in its order with --labels.",
        )
    if sorted(a.names) != sorted(b.names):
        lone = min(set(a.names) ^ set(b.names), default=None)
        raise InputError(
            "A and B do not have the same labels" + (f": only one has {quote(lone)}." if lone else "."),
            f"A has {format_list(a.names)}.",
        )
    lead = a if b.vectors.numbers.by_label else b  # which may have an order of its own
    by_label, names = lead.vectors.numbers.by_label, lead.names or ()
    return [
        each.with_numbers(in_order_of(names, each.vectors.numbers)._replace(by_label=by_label))
        for each in (a, b)
    ]


def rows_in_step(first: Batch, second: Batch) -> Iterator[tuple[int, Rows, Rows]]:
    """Blocks of the same rows of two batches, each pair with the position of its first row."""
    a, b = first.numbers, second.numbers
    if first.whole_rows and second.whole_rows and first.whole_rows != second.whole_rows:
        raise _unequal(first.whole_rows, second.whole_rows)
    x, y, start = next(a.blocks, None), next(b.blocks, None), 0
    while x is not None and y is not None:
        height = min(x.height, y.height)
        left, right = x.cut(0, height), y.cut(0, height)
        if (uneven := left.lengths != right.lengths).any():
            at = int(uneven.argmax())
            lengths = f"{format_count(left.lengths[at], 'value')} in A, but {right.lengths[at]:,} in B"
            raise InputError(f"row {first.row_number(start + at)} has {lengths}.")
        others = dict(zip(b.label_names, right.labels, strict=False))
        for name, labels in zip(a.label_names, left.labels, strict=False):
            refuse_other_order(labels, others.get(name, ()), "A and B")
        yield start, left, right
        start += height
        x = x.cut(height, x.height) if height < x.height else next(a.blocks, None)
        y = y.cut(height, y.height) if height < y.height else next(b.blocks, None)
    if x is not None or y is not None:
        spare = [
            rest.height + sum(rows.height for rows in numbers.blocks) if rest else 0
            for rest, numbers in ((x, a), (y, b))
        ]
        raise _unequal(start + spare[0], start + spare[1])


def _unequal(in_a: int, in_b: int) -> InputError:
    return InputError(f"A has {format_count(in_a, 'row')}, but B has {in_b:,}.")
