"""Giving each row of logits its own target, or its own value of the mask."""

from math import prod
from typing import NamedTuple

import numpy as np

from actcli.errors import InputError, format_count
from actcli.models.arrangement import AS_STEPS, IF_BATCHES, Arrangement, axes_that_fit
from actcli.models.sequences import Sequences
from actcli.models.side_inputs import SideInput
from actcli.rows import Array, Shape

NOUNS = {"--target": "target", "--mask": "value"}


class PerRow(NamedTuple):
    values: Array  # one for each row of the whole input
    sequences: Sequences | None  # that their own layout shows, where that of the logits shows none


def wrong_count(option: str, count: int, rows: str) -> InputError:
    """A mask is easily taken for one of entries, so its error says what it is."""
    hint = "A mask drops whole rows; to leave out an entry, make its logit -inf."
    return InputError(
        f"{option} gives {format_count(count, NOUNS[option])} for {rows}.", hint if option == "--mask" else ""
    )


def align(given: SideInput, logits: Arrangement, option: str, shift: bool) -> PerRow:
    values, selection = _with_axes_of(logits, given.values, option), logits.selection
    if selection and values.size == selection.stop - selection.start < selection.height and not shift:
        margins = selection.start, selection.height - selection.stop  # given for the chosen rows alone
        return PerRow(np.pad(values.reshape(-1), margins), None)
    if selection and values.size != selection.height:
        raise wrong_count(option, values.size, format_count(selection.height, "row"))
    rows_shape = _whole_rows_shape(logits, values.size)
    own_axes, row_axes = _long_axes(values.shape), _long_axes(rows_shape or ())
    if logits.source.numbers.is_stacked and given.is_from_file and own_axes != row_axes:
        raise _not_for_steps(option, values.shape, rows_shape or ())
    both_shaped = len(own_axes) > 1 and len(row_axes) > 1
    if rows_shape is not None and (values.size != prod(rows_shape) or (both_shaped and own_axes != row_axes)):
        raise _wrong_shape(option, given.values.shape, logits, rows_shape)
    if len(row_axes) > 1 or logits.is_multi_label:
        return PerRow(values.reshape(-1), None)
    if given.lengths is not None:
        return PerRow(values, Sequences.of_lengths(given.lengths))
    return PerRow(values.reshape(-1), Sequences(own_axes[-1]) if len(own_axes) > 1 else None)


def _long_axes(shape: Shape) -> Shape:
    return tuple(length for length in shape if length != 1)


def _with_axes_of(logits: Arrangement, values: Array, option: str) -> Array:
    """Each decision has a target of its own, but one value of the mask may serve a whole vector of them."""
    shape = logits.shape
    if not logits.is_multi_label or shape is None:
        return values
    if values.ndim == len(shape):
        moved = np.moveaxis(values, logits.axis, -1)
        if values.size == prod(shape):
            return moved
        if option == "--mask" and all(own in (1, each) for own, each in zip(moved.shape, shape, strict=True)):
            return np.broadcast_to(moved, shape) if moved.shape[0] == shape[0] else values
    if option == "--mask" and values.size == prod(shape[:-1]):
        return np.repeat(values[..., None], logits.width, axis=-1)
    return values


def _whole_rows_shape(logits: Arrangement, count: int) -> Shape | None:
    """The shape of all the rows, if there are so many. In a stream, arrays of one shape follow each other."""
    shape = logits.rows_shape
    if shape is None or logits.is_whole_known or prod(shape) == count:
        return shape
    return (count // prod(shape), *shape) if prod(shape) and count % prod(shape) == 0 else None


def _not_for_steps(option: str, shape: Shape, rows_shape: Shape) -> InputError:
    has_prompt = len(shape) == 2 and shape[:1] == rows_shape[:1] and shape > rows_shape
    new_tokens = f"Save the new tokens alone, sequences[:, -{rows_shape[-1]}:], with -100 for their padding."
    return InputError(
        f"{option} has the shape {shape} and the rows {rows_shape}, {AS_STEPS}.",
        new_tokens if has_prompt and option == "--target" else IF_BATCHES,
    )


def _wrong_shape(option: str, shape: Shape, logits: Arrangement, rows_shape: Shape) -> InputError:
    whole = logits.source.numbers.shape or ()
    hint = wrong_count(option, 0, "").hint if shape == whole else ""
    if axes := axes_that_fit(whole, shape):
        hint = f"Did you mean --axis {axes[-1]}?"
    elif option == "--target" and shape == whole and not logits.is_binary:
        hint = (
            "A target is a class's position. With a 0 or 1 for each label, diff and calibrate take --sigmoid."
        )
    return InputError(
        f"{option} gives {format_count(prod(shape), NOUNS[option])} of shape {shape}, "
        f"but the rows of the input have the shape {rows_shape or (1,)}.",
        hint,
    )
