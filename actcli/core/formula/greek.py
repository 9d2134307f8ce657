"""The Greek letters, under the names that LaTeX gives them."""

_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega Gamma Delta Theta Lambda Phi Psi Omega"
)
GREEK = dict(zip(_NAMES.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΦΨΩ", strict=True))


def greek_name(name: str) -> str:
    """The letter's full name, for PyTorch's lambd and eps."""
    return {"lambd": "lambda", "eps": "epsilon"}.get(name, name)
