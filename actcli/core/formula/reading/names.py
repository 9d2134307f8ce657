"""A name in a formula: the input, a parameter, or a function with its arguments."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from actcli.core.formula.algebra import raised
from actcli.core.formula.conditions import as_value
from actcli.core.formula.greek import GREEK
from actcli.core.formula.reading.calls import Argument, Call, is_own, meaning_of
from actcli.core.formula.reading.cursor import CLOSERS, outside_brackets
from actcli.core.formula.reading.doubts import check_bare_function
from actcli.core.formula.reading.numbers import read_number
from actcli.core.formula.reading.state import Reading
from actcli.core.formula.reading.vocabulary import CONSTANTS, OFTEN_PARAMETERS
from actcli.core.formula.tree import Node, X, node
from actcli.errors import FunctionError, quote

_MOST_PRIMES = 3
_BRACKETS = ("(", "[", "{")
_SETTINGS = ("approximate", "inplace", "dtype", "device")  # keywords whose values are no numbers
_SETTING = r"True|False|None|(\w+\.)*(dtype|device|b?float\d*|double|half|u?int\d*|bool)"


def read_name(reading: Reading) -> Node:
    token, scope = reading.peek(), reading.scope
    name, following = token.text, reading.peek(1).kind
    if name == "self" and reading.sees("name", ".", "name"):
        return _read_attribute(reading)
    if name in ("min", "max") and _has_several_arguments(reading):  # even beside a parameter of that name
        return _read_function(reading, reading.at)
    if scope.is_value(name):
        reading.advance()
        return X if name == scope.variable else CONSTANTS.get(name) or node("parameter", value=name)
    if reading.sees("name", ".", "name"):
        return _read_library_name(reading)
    with _placed(reading, reading.at):
        is_function = scope.is_bare_function(name, token.is_command)
    if not is_function and not token.is_command and (factors := scope.factors_of(name, following)):
        _split_word(reading, factors)
        return read_name(reading)
    if is_function or following in ("(", "'"):
        return _read_function(reading, reading.at)
    return _read_parameter(reading)


@contextmanager
def _placed(reading: Reading, at: int) -> Iterator[None]:
    try:
        yield
    except FunctionError as error:
        error.column = reading.tokens[at].start + 1
        raise


def _has_several_arguments(reading: Reading) -> bool:
    inside = outside_brackets(reading.tokens, reading.at + 2)
    return reading.peek(1).kind in _BRACKETS and any(reading.tokens[at].kind == "," for at in inside)


def _split_word(reading: Reading, names: list[str]) -> None:
    word, start, tokens = reading.peek(), reading.peek().start, []
    for name in names:
        tokens.append(word._replace(text=name, start=start, end=(start := min(start + len(name), word.end))))
    reading.tokens[reading.at : reading.at + 1] = tokens


def _read_parameter(reading: Reading) -> Node:
    """One that has not been given a value by name, though it may be by position."""
    token, variable = reading.peek(), reading.scope.variable
    name, typed = token.text, reading.typed(reading.at, reading.at + 1)
    if name == "x":
        raise reading.mistake(f"the input is called {variable} here, so x has no value.")
    if name in ("True", "False", "None"):
        raise reading.mistake(f"{name} is no number.")
    if typed.startswith("\\" + name) and name.rstrip("0123456789").partition("_")[0] not in GREEK:
        raise reading.mistake(f"act does not know the command {typed}.")
    if coefficient := reading.scope.coefficient_in(name):
        product = f"e^{variable}" if coefficient == "e" else f"{coefficient}*{variable}"
        hint = f"Write {product}, or give it a value by name, as in :{name}=1."
        raise reading.mistake(f"{quote(typed)} may be one name or two.", hint)
    reading.advance()
    return node("parameter", value=name)


def _read_attribute(reading: Reading) -> Node:
    """self.beta is the parameter beta."""
    first, name = reading.at, reading.peek(2).text
    reading.at += 3
    if reading.sees("("):  # self.relu is a ReLU6 in many a model
        raise reading.mistake(f"self.{name} could be any function.", "Name the one that it holds.", at=first)
    if name == "x" or name in CONSTANTS:
        raise reading.mistake(f"{name} cannot be a parameter.", "Give it another name.", at=first)
    return node("parameter", value=name)


def _read_library_name(reading: Reading) -> Node:
    from actcli.core.formula.reading import libraries

    first, path = reading.at, []
    while reading.sees("name", ".", "name"):
        path.append(reading.advance().text)
        reading.advance()
    if not libraries.is_prefix(prefix := ".".join(path)):
        raise reading.mistake(f"act does not know the functions of {quote(prefix)}.", at=first)
    if reading.peek().text in CONSTANTS:
        return CONSTANTS[reading.advance().text]
    if reading.peek().text == "vectorize" and reading.sees("name", "(", "name", ".", "name", ")", "("):
        before, name = reading.tokens[: reading.at], reading.tokens[reading.at + 2 : reading.at + 5]
        reading.tokens, reading.at = [*before, *name, *reading.tokens[reading.at + 6 :]], len(before)
        return _read_library_name(reading)
    return _read_function(reading, first, prefix, libraries.is_module(prefix, reading.peek().text))


def _read_function(reading: Reading, first: int, prefix: str = "", is_module: bool = False) -> Node:
    token, primes = reading.advance(), 0
    while prime := reading.take("'"):
        primes += len(prime.text)
    if primes > _MOST_PRIMES:
        raise reading.mistake(f"a name may have up to {_MOST_PRIMES} primes.", at=first)
    if token.text == "phi" and not token.is_command:
        hint = "Write Phi(x) for the distribution function, or Phi'(x) for the density."
        raise reading.mistake("phi may be either Φ or φ.", hint, at=first)
    exponent = _read_exponent_of_name(reading)
    call = Call(token.text, [], {}, primes)
    if reading.peek().kind in _BRACKETS:
        call = _read_brackets_of(reading, call, is_module, first)
    else:
        call = call._replace(arguments=[_read_bare_argument(reading, first, is_plain=not (prefix or primes))])
    tree = _meaning(reading, first, prefix, call)
    return tree if exponent is None else raised(as_value(tree), exponent)


def _read_exponent_of_name(reading: Reading) -> Node | None:
    """The 2 of tanh²(x)."""
    if not (reading.sees("^", "number") or reading.sees("^", "{", "number", "}")):
        return None
    reading.advance()
    is_braced, exponent = reading.take("{"), read_number(reading)
    reading.at += bool(is_braced)
    return exponent


def _read_brackets_of(reading: Reading, call: Call, is_module: bool, first: int) -> Call:
    """f(x, a); or ELU(alpha=2) and nn.ELU(2), which are applied to the next bracket, or else to x."""
    arguments, keywords = _read_arguments(reading)
    if is_module or not arguments:
        if reading.sees("("):
            with reading.nested(is_in_bars=False):
                reading.advance()
                inputs = [Argument(reading.expression())]
            reading.expect(")")
        else:
            inputs = [Argument(X)]
        return call._replace(arguments=inputs + arguments, keywords=keywords)
    known = reading.scope.find(call.name) if reading.sees("(") else None
    if known and known.callee.defaults and not (arguments[0].tree and arguments[0].tree.has_x):
        cause = f"{quote(reading.typed(first))} may be a value, or a function with that parameter."
        raise reading.mistake(cause, f"Write * after it, or {call.name}(x, {arguments[0].text}).", at=first)
    return call._replace(arguments=arguments, keywords=keywords)


def _read_arguments(reading: Reading) -> tuple[list[Argument], dict[str, Argument]]:
    arguments: list[Argument] = []
    keywords: dict[str, Argument] = {}
    closer = CLOSERS[reading.advance().kind]
    while not reading.take(closer):
        keyword = reading.peek().text if reading.sees("name", "=") else ""
        if keyword in keywords:
            raise reading.mistake(f"{keyword} is given twice.")
        first = reading.at = reading.at + (2 if keyword else 0)
        if (setting := _read_setting(reading, keyword)) is None:
            with reading.nested(is_in_bars=False):
                argument = Argument(reading.expression(), reading.typed(first))
        else:
            argument = Argument(None, setting)
        if keyword:
            keywords[keyword] = argument
        else:
            arguments.append(argument)
        if not reading.sees(closer) and not reading.take(",", ";"):
            raise reading.unexpected()
    return arguments, keywords


def _read_setting(reading: Reading, keyword: str) -> str | None:
    """An argument that is no number, such as True, 'tanh' or x.dtype."""
    if string := reading.take("string"):
        return string.text
    stop = reading.at
    while reading.tokens[stop].kind in ("name", "."):
        stop += 1
    text = "".join(token.text for token in reading.tokens[reading.at : stop])
    is_setting = keyword in _SETTINGS or (not reading.scope.is_value(text) and re.fullmatch(_SETTING, text))
    if not (text and is_setting and reading.tokens[stop].kind in (",", ")")):
        return None
    reading.at = stop
    return text


def _read_bare_argument(reading: Reading, first: int, is_plain: bool) -> Argument:
    """The 2x of sin 2x. With nothing after it, a name stands for name(x)."""
    name, typed, second = reading.tokens[first].text, reading.typed(first, first + 1), reading.at
    is_alone = len(reading.tokens) == 2
    if is_plain and name in OFTEN_PARAMETERS and not is_alone:
        hint = f"Write {typed}(x), or give it a value by name, as in :{name}=1."
        raise reading.mistake(f"{typed} may be a function or a parameter.", hint, at=first)
    if not (reading.sees_factor() or reading.sees("number")):
        check_bare_function(reading, first)
        reading.bare_functions += 1
        return Argument(X)
    with reading.nested():
        tree = as_value(reading.power())
        while not tree.has_x and reading.sees("name") and not reading.sees_function():
            if reading.peek(-1).kind == "number" and not reading.touches():
                break
            tree = node("mul", tree, reading.power())
    may_go_on = reading.sees("/") or (reading.sees("*") and not tree.has_x)
    may_go_on |= reading.sees_factor() and not reading.sees_function()
    if may_go_on and reading.tokens[second].kind not in ("|", "(|"):
        raise reading.two_readings(first, second)
    return Argument(tree, reading.typed(second))


def read_methods(reading: Reading, tree: Node, first: int) -> Node:
    """Such as .mul(2).tanh() after a value, which starts at `first`."""
    while reading.sees(".", "name"):
        receiver, at = Argument(tree, reading.typed(first)), reading.at + 1
        reading.at += 2
        if not reading.sees("("):
            raise reading.mistake(f"act does not know {quote(reading.typed(first))}.", at=at)
        arguments, keywords = _read_arguments(reading)
        tree = _meaning(reading, first, ".", Call(reading.tokens[at].text, [receiver, *arguments], keywords))
    return tree


def _meaning(reading: Reading, first: int, prefix: str, call: Call) -> Node:
    with _placed(reading, first):
        if not prefix and is_own(call, reading.scope):
            return meaning_of(call, reading.scope, reading.definition)
        from actcli.core.formula.reading import libraries

        tree = libraries.meaning_in_library(prefix, call, reading.scope, reading.definition)
        elsewhere = reading.tokens[:first] + reading.tokens[reading.at :]
        is_used_again = any(token.text == reading.scope.variable for token in elsewhere)
        if libraries.is_in_place(call) and call.arguments[0].tree is X and is_used_again:
            raise FunctionError("this call overwrites the input, which the formula also uses elsewhere.")
        return tree
