"""What a call of one of act's own functions means."""

from collections.abc import Callable, Collection
from functools import reduce
from typing import NamedTuple

from actcli.core.formula.algebra import raised
from actcli.core.formula.conditions import as_value, is_condition
from actcli.core.formula.greek import GREEK
from actcli.core.formula.reading.vocabulary import BUILT_IN, DEFINED, OF_ONE_VALUE, SYNONYMS, Known, Scope
from actcli.core.formula.tree import INFINITE, Callee, Node, X, apply, literal_of, node, number
from actcli.errors import FunctionError, format_count, misspelled, quote

Parse = Callable[[str, Collection[str]], Node]  # reads a definition, given its parameters


class Argument(NamedTuple):
    tree: Node | None  # None for a setting such as True, None or 'tanh'
    text: str = ""

    @property
    def value(self) -> Node:
        if self.tree is None:
            raise FunctionError(f"{quote(self.text)} is no number.")
        return as_value(self.tree)

    @property
    def condition(self) -> Node:
        if self.tree is None or not is_condition(self.tree):
            raise FunctionError(f"{quote(self.text)} is no condition.", "Compare two values, as in x > 0.")
        return self.tree


class Call(NamedTuple):
    name: str
    arguments: list[Argument]
    keywords: dict[str, Argument]
    primes: int = 0


def is_own(call: Call, scope: Scope) -> bool:
    """Whether it names a function of act's, and has none of a library's settings."""
    has_settings = any(each.tree is None for each in (*call.arguments, *call.keywords.values()))
    return scope._replace(given=()).is_function(call.name) and not has_settings


def meaning_of(call: Call, scope: Scope, parse: Parse) -> Node:
    call = call._replace(name=SYNONYMS.get(call.name, call.name))
    is_plain = len(call.arguments) == 1 and not call.keywords
    if not (call.name in BUILT_IN and is_plain) and (known := scope.find(call.name)):
        return _call_of(known, call)
    if call.name not in BUILT_IN:
        raise _unknown(call.name, scope)
    if call.primes:
        body = _built_in(call._replace(arguments=[Argument(X)]), parse)
        return _call_of(Known(body.value if body.op == "call" else Callee(call.name, body)), call)
    return _built_in(call, parse)


def _unknown(name: str, scope: Scope) -> FunctionError:
    if len(stem := name.partition("_")[0]) == 1 or stem in GREEK:
        hint = f"If it is a parameter, give it a value by name, as in :{name}=1."
        return FunctionError(f"unknown function {quote(name)}.", hint)
    match = misspelled(name, [*BUILT_IN, *scope.every])
    hint = f"Did you mean {match}?" if match else "Write it out with exp, log and those in act list."
    return FunctionError(f"unknown function {quote(name)}.", hint)


def _built_in(call: Call, parse: Parse) -> Node:
    name, arguments = call.name, call.arguments
    if name == "clip":
        return _clip(call)
    has_y = name == "pow" or (name in DEFINED and DEFINED[name].has_y)
    count = max(len(arguments), 2) if name in ("max", "min") else 3 if name == "where" else 1 + has_y
    if call.keywords or len(arguments) != count:
        raise FunctionError(f"{name} takes {format_count(count, 'argument')}, with no keywords.")
    values = [each.value for each in arguments]
    if name == "where":
        return node("if", arguments[0].condition, *values[1:])
    if name in DEFINED:
        operands = (("y", None),) if has_y else ()
        return node("call", *values, value=Callee(name, parse(DEFINED[name].formula, ["y"]), operands))
    if name in OF_ONE_VALUE:
        return node(name, *values) if name in ("abs", "sign") else apply(name, *values)
    return raised(*values) if name == "pow" else reduce(lambda a, b: node(name, a, b), values)


def _clip(call: Call) -> Node:
    x, *ends = call.arguments
    given = dict(zip(("min", "max"), ends, strict=False))
    named = {keyword.removeprefix("a_"): end for keyword, end in call.keywords.items()}
    open_ends = {"min": node("neg", INFINITE), "max": INFINITE}
    if len(ends) > 2 or not (given or named) or set(named) - (set(open_ends) - set(given)):
        raise FunctionError("clip takes a value and its ends.", "Write clip(x, -1, 1) or clamp(x, min=0).")
    limits = {
        side: end.value
        for side, end in (given | named).items()
        if end.text != "None" and end.value is not open_ends[side]
    }
    if len(limits) == 2:
        return node("clip", x.value, limits["min"], limits["max"])
    return node("max" if "min" in limits else "min", x.value, *limits.values()) if limits else x.value


def _call_of(known: Known, call: Call) -> Node:
    callee, defaults = known.callee, dict(known.callee.defaults)
    x, *others = [each.value for each in call.arguments]
    has = f"It has {', '.join(defaults) or 'no parameters'}."
    if len(others) > len(defaults):
        raise FunctionError(f"{callee.name} is given too many arguments.", has)
    given = dict(zip(defaults, others, strict=False))
    for keyword, argument in call.keywords.items():
        if keyword not in known.keywords:
            raise FunctionError(f"{callee.name} has no parameter {quote(keyword)}.", has)
        if known.keywords[keyword] in given:
            raise FunctionError(f"{keyword} is given twice.")
        given[known.keywords[keyword]] = argument.value
    literals = {name: literal for name, value in given.items() if (literal := literal_of(value)) is not None}
    if len(literals) == len(given):
        known.check(literals)
    parameters = [given.get(name) or number(default or 0) for name, default in defaults.items()]
    return node("call", x, *parameters, value=callee._replace(order=call.primes))
