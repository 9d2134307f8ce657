import pytest

from tests.lab.running import rows


@pytest.mark.parametrize("function", ["log(x)", "sqrt(x)", "logit"])
@pytest.mark.parametrize("experiment", ["chain --input -1", "gradients", "train", "zigzag", "boundary"])
def test_a_gap_in_the_domain_is_not_an_explosion(act, experiment, function):
    assert act(f"lab {experiment} '{function}'").refused(f"{function} is undefined at")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("'log(x)'", "undefined at -0.693147"),  # the second layer gets log(0.5)
        ("'log(x)' --input 1", "undefined at 0,"),
        ("1/x --input 0", "undefined at 0,"),
        ("'sqrt(x)' --input 0", "no finite slope at 0,"),
    ],
)
def test_the_point_is_named(act, line, cause):
    assert act(f"lab chain {line}").refused(cause)


def test_a_chain_that_stays_in_the_domain_runs(act):
    assert [row["activation"] for row in rows(act, "chain 'sqrt(x)' --input 65536")] == [256, 16, 4, 2]
