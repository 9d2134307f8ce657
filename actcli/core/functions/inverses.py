"""Functions of a part of the line, which undo others."""

from actcli.core.activation import Activation
from actcli.core.function import Notes

logit = Activation(
    name="logit",
    definition="log(x) - log(1 - x)",
    notes=Notes(
        strengths="The inverse of sigmoid: it turns a probability into log-odds.",
        weaknesses="Defined only from 0 to 1, and infinite at both ends.",
        use="Recovering logits; starting an output bias at a known rate.",
    ),
)

log1mexp = Activation(
    name="log1mexp",
    definition="log(1 - exp(-x))",
    notes=Notes(
        strengths="Gives ln(1 − p) from the loss −ln p, where p itself would round to 0 or 1.",
        weaknesses="Defined only for x ≥ 0.",
        use="Losses on the complement of an event.",
        frameworks="This is JAX's. TensorFlow Probability's takes |x|.",
    ),
)
