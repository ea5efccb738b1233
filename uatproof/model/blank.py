"""A network that has only inputs, for claims about a specification before there is a network."""

from __future__ import annotations

from fractions import Fraction

from uatproof.errors import InputError, counted, listed
from uatproof.model.expression import Name, names_in
from uatproof.model.layers import Layer, from_layers, numbered
from uatproof.model.network import Network, assemble, check_input_count
from uatproof.model.specification import Oracle, Specification, Table

_OUTPUT = "the output"


def _names(specification: Specification, count: int | None, option: str) -> list[str]:
    if isinstance(specification, Network):
        return list(specification.inputs)
    if isinstance(specification, Table):
        return [name.lower() if name[:1] == "X" else name for name in specification.columns[:-1]]
    if isinstance(specification, Oracle):
        return list(specification.arguments)
    sketch = assemble([(Name(_OUTPUT), specification[0])], {}, option)
    if not sketch.inputs and count is None and names_in(specification):
        raise InputError(
            "x stands for all inputs here. Say how many there are, with --inputs or a product in --on.", option
        )
    return list(sketch.widened(numbered("x", count) if count and count > 1 else ["x"] * (not sketch.inputs)).inputs)


def blank_network(specification: Specification, count: int | None, option: str) -> Network:
    """The constant 0, on the specification's inputs. ``count`` is how many there should be."""
    check_input_count(count or 0, "--inputs")
    names = _names(specification, count, option) or numbered("x", count or 1)
    if count not in (None, len(names)):
        raise InputError(
            f"it has {counted(len(names), 'input')} ({listed(names)}), not {count}. Make them agree.", option
        )
    if not all(name.isidentifier() for name in names):
        names = numbered("x", len(names))
    return from_layers([Layer([[Fraction(0)] * len(names)], [Fraction(0)])], option, names)
