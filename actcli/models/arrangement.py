"""What a row of a model's output is: a vector along the class axis, or one binary decision."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

from actcli.errors import InputError, format_count, format_list, quote
from actcli.models.interpretation import Assumptions, Interpretation, Source
from actcli.read.axes import Selection, Vectors, as_column, as_vectors, is_flat, select_rows
from actcli.read.columns import names_predictions
from actcli.read.source import split_key
from actcli.rows import RAGGED, Numbers, Rows, Shape, array_numbers

_AXES_IN_DOUBT = 4  # from here on, (N, C, H, W) is as likely as classes last
AS_STEPS = "where a tuple is read as generate's (batch, steps, vocabulary)"
IF_BATCHES = "If the tuple holds batches, join them with torch.cat."


class Arrangement(NamedTuple):
    """One input as rows, before it is known which of them count."""

    source: Source
    vectors: Vectors
    shape: Shape | None  # of each array in the input, with the class axis last
    is_whole_known: bool  # no other array of that shape can follow it
    axis: int  # where the class axis was, counting back from -1
    width: int  # of the first vectors
    first_labels: Mapping[str, Sequence[str]]  # by column, those of the input's first rows
    is_binary: bool = False  # each number is a row of its own
    decision_names: Sequence[str] | None = None  # of the several decisions that a vector then holds
    decisions_go_by_label: bool = False  # so their order means nothing
    selection: Selection | None = None

    @property
    def names(self) -> Sequence[str] | None:
        return self.vectors.numbers.names

    @property
    def is_multi_label(self) -> bool:
        return self.is_binary and self.width > 1

    @property
    def rows_shape(self) -> Shape | None:
        return self.shape if self.is_multi_label else self.shape and self.shape[:-1]

    @property
    def sequence_length(self) -> int | None:
        """That of the sequences in an array, if its shape shows any."""
        shape = self.rows_shape
        if not shape:
            return None
        if self.is_multi_label and len(shape) > 1:
            return prod(shape[1:])
        follows_the_classes = -1 - self.axis  # in (N, C, H, W), an image is a sequence
        return prod(shape[-follows_the_classes:]) if 0 < follows_the_classes < len(shape) else shape[-1]

    @property
    def asked_rows(self) -> slice:
        return slice(self.selection.start, self.selection.stop) if self.selection else slice(None)

    def with_numbers(self, numbers: Numbers) -> "Arrangement":
        return self._replace(vectors=self.vectors._replace(numbers=numbers))


def axes_that_fit(shape: Shape, rows_shape: Shape) -> list[int]:
    """The axes that may hold the classes, given the shape of the targets or of the mask."""
    return [axis for axis in range(len(shape)) if shape[:axis] + shape[axis + 1 :] == rows_shape]


def needs_an_axis(source: Source, meant: Interpretation, assumed: Assumptions) -> bool:
    is_deep = len(source.numbers.shape or ()) >= _AXES_IN_DOUBT
    return is_deep and assumed.asks_for_axis and meant.axis is None


def settle_axis(shape: Shape, side_shapes: Sequence[Shape], meant: Interpretation) -> int:
    """The one axis that the targets and the mask lack."""
    fits = [set(axes_that_fit(shape, each)) for each in side_shapes if len(each) == len(shape) - 1]
    if meant.sigmoid and not fits and meant.labels is None:
        return -1  # any axis gives the same decisions
    if len(possible := set(range(len(shape))).intersection(*fits)) == 1:
        return possible.pop()
    raise InputError(
        f"the shape {shape} does not show which axis holds the classes or units.",
        "Say --axis 1 for (N, C, H, W), or --axis -1 if they come last.",
    )


def arrange(source: Source, meant: Interpretation, assumed: Assumptions) -> Arrangement:
    """The vectors along the class axis, with their labels."""
    opening, given = source.numbers.peek()
    first_labels = dict(zip(given.label_names, opening.labels, strict=False))
    vectors = _class_vectors(given, meant, assumed)
    first, numbers = vectors.numbers.peek()
    numbers = numbers._replace(by_label=given.by_label)
    is_binary = meant.sigmoid or (assumed.allows_binary and first.width == 1)
    if is_binary and first.width == 1 and meant.given_as == "probs" and (first.values >= 0.5).all():
        _refuse_top_scores(source, meant)
    if meant.labels is not None:
        length = int(first.lengths[0]) if first.height else first.width
        numbers = _attach_labels(numbers, meant.labels, length, is_binary, source.reading.encoding)
    elif is_binary and first.width == 1:
        numbers = numbers._replace(names=None, by_label=False)  # a column's name is that of no class
    axes = len(numbers.shape or (0, 0))
    axis = -1 if meant.axis is None or not vectors.is_rearranged else meant.axis % axes - axes
    is_whole_known = numbers.array is not None
    vectors = vectors._replace(numbers=numbers)
    return Arrangement(
        source, vectors, numbers.shape, is_whole_known, axis, first.width, first_labels, is_binary
    )


def _class_vectors(given: Numbers, meant: Interpretation, assumed: Assumptions) -> Vectors:
    if meant.axis is not None or given.by_label or assumed.flat_array == "one vector":
        return as_vectors(given, meant.axis)
    flat, given = is_flat(given)
    if not flat or assumed.flat_array == "as given":
        return Vectors(given)
    if assumed.flat_array == "ask" and not meant.sigmoid:
        raise InputError(
            "a flat list of numbers may be a binary logit for each sample, or one vector.",
            "Say --sigmoid for the first, or --axis 0 for the second.",
        )
    return Vectors(as_column(given))


def _refuse_top_scores(source: Source, meant: Interpretation) -> None:
    """A predicted label is usually saved with its own probability, and not with that of class 1."""
    if source.reading.columns or split_key(source.argument or "-")[1]:
        return
    for name in filter(names_predictions, source.numbers.label_names):
        if meant.target != f"{source.argument}:{name}":
            raise InputError(
                f"no score is under 0.5, so each may be that of its own {quote(name)}, and not of class 1.",
                "Save every class's score; or, if these are class 1's, name their column with --columns.",
            )


def _attach_labels(
    numbers: Numbers, argument: str, width: int, is_binary: bool, encoding: str | None
) -> Numbers:
    from actcli.read.labels import for_entries, read_labels
    from actcli.read.pairing import in_order_of

    if is_binary and width == 1:
        return numbers._replace(names=read_labels(argument, 2, encoding), by_label=False)
    labels = read_labels(argument, width, encoding)
    if numbers.by_label:
        if sorted(labels) != sorted(numbers.names or ()):
            raise InputError(
                f"the scores have labels of their own: {format_list(numbers.names or ())}.",
                "Give --labels just these, in the model's order.",
            )
        return in_order_of(labels, numbers)._replace(by_label=False)

    def check_width(rows: Rows) -> Rows:
        if rows.width != len(labels):
            raise InputError(
                f"--labels gives {format_count(len(labels), 'label')}, but the vectors differ in length."
            )
        return rows

    return numbers._replace(blocks=map(check_width, numbers.blocks), names=for_entries(labels, numbers.names))


def split_decisions(arranged: Arrangement) -> Arrangement:
    """Under --sigmoid, give each number a row of its own."""
    if not arranged.is_binary:
        return arranged
    numbers, width = arranged.vectors.numbers, arranged.width

    def check_width(rows: Rows) -> Rows:
        if rows.width != width or width == RAGGED:
            raise InputError("the rows differ in length, so they are no table of binary decisions.")
        return rows

    if width == 1:
        return arranged._replace(vectors=Vectors(numbers._replace(blocks=map(check_width, numbers.blocks))))
    if (array := numbers.array) is not None:
        column = array_numbers(array[..., None])
    else:  # it is read whole, since its shape shows what a mask is for
        rows = check_width(Rows.join(list(numbers.blocks)))
        array = rows.values.reshape(numbers.whole_shape(rows.height, width)) if numbers.shape else rows.values
        labels = tuple([f"{name} #{at + 1}" for name in each for at in range(width)] for each in rows.labels)
        column = Numbers(iter([Rows(array.reshape(-1, 1), None, labels)]), None, numbers.label_names)
    return arranged._replace(
        vectors=Vectors(column),
        shape=array.shape,
        is_whole_known=True,
        decision_names=numbers.names,
        decisions_go_by_label=numbers.by_label,
    )


def select(arranged: Arrangement, rows: int | slice | None) -> Arrangement:
    if rows is None:
        return arranged
    selection = select_rows(arranged.vectors.numbers, rows)
    return arranged._replace(vectors=Vectors(selection.numbers), selection=selection)
