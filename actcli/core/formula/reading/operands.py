"""What operators join: brackets, bars, fractions and roots, with any exponent."""

from actcli.core.formula.algebra import raised
from actcli.core.formula.conditions import as_value
from actcli.core.formula.reading.cursor import CLOSERS
from actcli.core.formula.reading.doubts import check_power, check_root, check_sign_of_exponent
from actcli.core.formula.reading.names import read_methods, read_name
from actcli.core.formula.reading.numbers import read_number
from actcli.core.formula.reading.state import Reading
from actcli.core.formula.tree import ONE, Node, apply, literal_of, node, substitute
from actcli.errors import quote

_ENDS_OF_OPERANDS = {"name", "number", *CLOSERS.values()}


def read_power(reading: Reading) -> Node:
    first = reading.at
    base = read_methods(reading, _read_operand(reading), first)
    if not reading.take("^"):
        return base
    second = reading.at
    check_sign_of_exponent(reading)
    if reading.sees("{"):
        exponent = _read_brackets(reading)
    elif reading.sees("("):
        exponent = reading.power()
    else:
        with reading.nested():
            exponent = reading.signed_power()
    check_power(reading, first, second, base, exponent)
    return raised(as_value(base), as_value(exponent))


def _read_operand(reading: Reading) -> Node:
    match reading.peek().kind:
        case "number":
            return read_number(reading)
        case "name":
            return read_name(reading)
        case "(" | "[" | "{" | "(|":
            return _read_brackets(reading)
        case "|":
            return _read_bars(reading)
        case "frac":
            reading.advance()
            return node("div", _read_latex_argument(reading), _read_latex_argument(reading))
        case "root":
            return _read_root(reading)
        case "cases":
            reading.advance()
            with reading.nested(is_in_bars=False):
                return reading.cases()
    raise reading.unexpected()


def _read_brackets(reading: Reading) -> Node:
    first, opener, bare_before = reading.at, reading.advance().kind, reading.bare_functions
    with reading.nested(is_in_bars=False):
        tree = reading.expression()
    reading.expect(CLOSERS[opener])
    if reading.bare_functions > bare_before and reading.sees("("):
        cause = f"{quote(reading.typed(first))} may be applied to what follows, or multiplied by it."
        raise reading.mistake(cause, "Give each function its own argument.", at=first)
    return node("abs", as_value(tree)) if opener == "(|" else tree


def _read_bars(reading: Reading) -> Node:
    first = reading.at
    reading.advance()
    with reading.nested(is_in_bars=True):
        inside = as_value(reading.expression())
    if not reading.take("|"):
        raise reading.mistake("this | is never closed.", at=first)
    later = reading.next_bar(reading.at)
    if later and reading.sees_factor() and reading.tokens[later - 1].kind in _ENDS_OF_OPERANDS:
        raise reading.mistake("these bars pair up in two ways.", "Write abs( ) for them.", at=first)
    return node("abs", inside)


def _read_latex_argument(reading: Reading) -> Node:
    """A group, or else one character, as in \\frac12."""
    token = reading.peek()
    if token.kind == "{":
        return as_value(_read_brackets(reading))
    if token.kind == "number" and token.text.isdigit():
        digits = [
            token._replace(text=digit, start=at, end=at + 1)
            for at, digit in enumerate(token.text, token.start)
        ]
        reading.tokens[reading.at : reading.at + 1] = digits
    with reading.nested():
        return as_value(_read_operand(reading))


def _read_root(reading: Reading) -> Node:
    first, is_latex = reading.at, reading.text[reading.advance().start] == "\\"
    degree = as_value(_read_brackets(reading)) if is_latex and reading.peek().text == "[" else None
    second = reading.at
    if reading.peek().kind in ("(", "[", "{"):
        inside = as_value(_read_brackets(reading))
    else:
        with reading.nested():
            inside = as_value(reading.power())
    check_root(reading, first, second, inside)
    if degree is None:
        return apply("sqrt", inside)
    if literal_of(degree) == 3:
        return substitute(reading.definition("cbrt(x)", ()), {}, inside)
    root = raised(inside, node("div", ONE, degree))
    if (literal_of(degree) or 0) % 2 == 1:  # an odd root of a negative number is real
        odd_root = reading.definition("x^(1/n) if x >= 0 else -(-x)^(1/n)", ["n"])
        return substitute(odd_root, {"n": degree}, inside)
    return root
