"""Questions for text that the grammar could read, but whose writer may well have meant something else."""

from itertools import pairwise

from actcli.core.formula.conditions import HOLDS, is_condition
from actcli.core.formula.reading.cursor import CLOSERS, outside_brackets
from actcli.core.formula.reading.state import Reading
from actcli.core.formula.reading.vocabulary import BUILT_IN
from actcli.core.formula.tree import ONE, E, Node, literal_of

_LOST_POWER = "e may be raised to what follows, since a copy from a PDF loses the ^."


def check_implicit_product(reading: Reading) -> None:
    """Between the last operand and the next."""
    last, following = reading.peek(-1), reading.peek()
    if _is_bare_e(reading, reading.at - 1):
        raise reading.mistake(_LOST_POWER, "Write e^( ) or e*( ).")
    if last.kind == "number" and reading.sees("frac", "{", "number", "}", "{", "number", "}"):
        raise reading.mistake("this fraction may be added or multiplied.", "Write + or * before it.")
    if following.kind not in ("(", "["):
        return
    places = list(outside_brackets(reading.tokens, reading.at + 1))
    inside = [reading.tokens[at].kind for at in places]
    is_an_index = set(inside) & set(HOLDS) or len(inside) == 1 or inside == ["-", "number"]
    if is_an_index and reading.typed(reading.at, reading.at + 1) == "[" and reading.touches():
        raise reading.mistake("this picks entries from an array, and a formula is of one number.")
    is_a_label = inside == ["number"] or (inside == ["number", "-", "number"] and not reading.touches())
    if is_a_label and reading.tokens[places[-1] + 2].kind == "end":
        raise reading.mistake("this may be the equation's number.", "Leave it out, or write * before it.")


def _is_bare_e(reading: Reading, at: int) -> bool:
    return reading.tokens[at].text == "e" and reading.tokens[at - 1].kind != "."


def check_operation(reading: Reading, kind: str, first: int, second: int, left: Node, right: Node) -> None:
    """After both operands, which start at `first` and at `second`."""
    if kind == "/" and reading.sees_factor():
        raise reading.two_readings(first, second)
    if kind == "-" and right.has_x and _is_bare_e(reading, second - 2):
        raise reading.mistake(_LOST_POWER, "Write e^(-x), or for a difference (e) - x.", at=second - 2)
    if kind == "+" and is_condition(left) and is_condition(right) and _is_array_code(reading):
        hint = "Write | for either, or 1.0* before each for a sum."
        raise reading.mistake("NumPy and PyTorch add two masks as a logical or.", hint, at=second - 1)
    if kind == "/" and _is_whole(reading, first, second - 1) and _is_whole(reading, second, reading.at):
        top, bottom = literal_of(left), literal_of(right)
        if top and bottom and top % bottom and _is_c(reading):
            raise reading.mistake("C rounds a quotient of whole numbers.", "Write 1.0 for 1.", at=first)


def check_chain_of_comparisons(reading: Reading) -> None:
    if _is_c(reading):
        raise reading.mistake("C does not chain comparisons.", "Join them with &&.")


def _is_whole(reading: Reading, first: int, stop: int) -> bool:
    return reading.typed(first, stop).strip("(-)").isdigit()


def _is_array_code(reading: Reading) -> bool:
    return any(token.text == "." for token in reading.tokens[:-1])


def _is_c(reading: Reading) -> bool:
    """Whether it has one of C's marks: ?, ::, 0.5f, or a name such as expf."""
    return any(
        token.text in ("?", "::")
        or (token.text.endswith("f") and token.text.strip("_")[:-1] in BUILT_IN)
        or (token.text == "f" and before.kind == "number" and not reading.scope.is_value("f"))
        for before, token in pairwise([reading.tokens[-1], *reading.tokens])
    )


def check_sign_of_exponent(reading: Reading) -> None:
    """Just after a ^. In x^+ - 1 the sign stands alone, for the positive part."""
    is_a_sign = reading.peek().kind in ("+", "-") and reading.touches()
    if is_a_sign and (reading.peek(1).kind in ("+", "-") or not reading.touches(1)):
        hint = "Write max(x, 0) for x⁺, or put the exponent in brackets."
        raise reading.mistake("this sign may stand for a positive or negative part.", hint)


def check_power(reading: Reading, first: int, second: int, base: Node, exponent: Node) -> None:
    """After an exponent that starts at `second`."""
    if reading.sees("^"):
        raise reading.mistake("a power follows a power.", "Put brackets round the one that comes first.")
    if is_condition(base) and is_condition(exponent):
        raise reading.mistake(
            "^ between conditions is no power.", "Write != for an exclusive or.", at=second - 1
        )
    if _was_closed(reading):
        return
    may_be_a_fraction = literal_of(exponent) in (1, -1) or (base is E and exponent.has_x)  # not x^2/2
    joins_quotient = (
        may_be_a_fraction and reading.tokens[second - 1].text == "^" and _sees_tight_divisor(reading)
    )
    if joins_quotient or (reading.sees_factor() and _may_join_exponent(reading, base, exponent)):
        raise reading.two_readings(first, second)


def _may_join_exponent(reading: Reading, base: Node, exponent: Node) -> bool:
    """Whether some would take the next factor for a part of the exponent, as in e^2x but not x^2(1 - x)."""
    following = reading.peek()
    is_a_letter = following.kind == "name" and following.text != "e" and not reading.sees_function()
    if base.has_x and exponent.op == "number" and not is_a_letter:
        return False
    touches = reading.touches() and reading.text[following.start] != "\\"
    return touches or (base is E and not exponent.has_x)


def check_root(reading: Reading, first: int, second: int, inside: Node) -> None:
    """After what stands under a √, whose bar a copy loses: √2x, √2/π, √1+x² and √x²+1."""
    if _was_closed(reading) and reading.tokens[second].kind in (*CLOSERS, "|"):
        return
    joins_product = reading.sees_factor() and (reading.touches() or not inside.has_x)
    joins_quotient = _sees_tight_divisor(reading) and reading.peek(1).kind == "name"
    joins_sum = reading.peek().kind in ("+", "-") and (inside is ONE or inside.op == "pow")
    if joins_product or joins_quotient or joins_sum:
        raise reading.two_readings(first, second)


def _was_closed(reading: Reading) -> bool:
    """Whether a bracket that was typed ends the last operand, as none does x²."""
    last = reading.peek(-1)
    return last.kind in (*CLOSERS.values(), "|") and not reading.text[last.start].isalnum()


def _sees_tight_divisor(reading: Reading) -> bool:
    """A / with no space on either side, and then a number or a parameter."""
    divisor = reading.peek(1)
    is_constant = divisor.kind == "number" or (
        divisor.kind == "name"
        and divisor.text != reading.scope.variable
        and reading.peek(2).kind not in ("(", ".")
    )
    return reading.sees("/") and reading.touches() and reading.touches(1) and is_constant


def check_bare_function(reading: Reading, first: int) -> None:
    """Refuse exp -x, exp^x and tanh^-1(x), whose writers did not mean name(x)."""
    name = reading.typed(first)
    is_inverse = reading.sees("^", "-") or reading.sees("^", "{", "-") or reading.sees("-", "number", "(")
    if is_inverse or (reading.sees("^") and (name.endswith("exp") or _has_argument_after_exponent(reading))):
        hint = f"Write {name}(x)^n for a power, exp(x) for e^x, and an inverse by its name."
        raise reading.mistake(f"people read a power of {name} in several ways.", hint, at=first)
    is_signed = reading.sees("-") and not reading.touches() and reading.touches(1)
    if is_signed or (name.startswith("\\") and not name.endswith("}") and len(reading.tokens) > 2):
        raise reading.mistake(f"{name} needs its argument in brackets.", at=first)


def _has_argument_after_exponent(reading: Reading) -> bool:
    start, places = reading.at, [*outside_brackets(reading.tokens, reading.at + 1), len(reading.tokens) - 1]
    reading.at = places[min(2 if reading.peek(1).kind in CLOSERS else 1, len(places) - 1)]
    has_argument, reading.at = reading.sees_factor(), start
    return has_argument
