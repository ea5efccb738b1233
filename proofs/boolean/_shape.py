"""Measures the networks of these scripts."""

from collections import Counter

from uatproof.api.networks import model_of


def widths(network):
    """The number of units in each layer, the output's included. A unit lies one layer above all that it uses."""
    layer = {}

    def height(node):
        return layer[node] if node in layer else max(map(height, node.args), default=0)

    for unit in model_of(network).units:
        layer[unit] = 1 + height(unit.formula)
    return [count for _, count in sorted(Counter(layer.values()).items())]
