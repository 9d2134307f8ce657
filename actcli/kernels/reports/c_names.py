"""What a header calls the things that it defines."""

from actcli.core.activation import Activation


def c_name(function: Activation, order: int) -> str:
    return f"act_{function.label.replace('-', 'm')}_{('', 'deriv', 'deriv2')[order]}"
