"""Claims of ``collapse`` and ``pieces``, judged by FLINT's polynomials, by cvc5 and by exact splitting."""

from itertools import pairwise

from flint import fmpq_mat

from campaign.drawing import BENDS, JUMPS
from campaign.kinds.claim import Setting, require
from campaign.kinds.finite import names
from campaign.kinds.real import linear_setting
from campaign.oracles.domains import Interval, has
from campaign.oracles.formulas import as_fmpq, inlined, linear
from campaign.oracles.second_opinion import is_possible
from campaign.oracles.stretches import cuts, expanded, line


def _cancelling(draw, setting, probability):
    """Takes a nearly equal copy away from the output, and adds something of low degree."""
    if draw.chance(probability):
        copy = draw.rewritten(inlined("y", setting.units), draw.choice([0, 0.1, 0.3]))
        setting.units["y"] = linear((1, setting.units["y"]), (-1, copy), (1, draw.sum_of(setting.inputs)))


def polynomials(draw):
    domain = dict.fromkeys(names(draw.randint(1, 3)), Interval())
    setting = Setting(domain, draw.network(domain, ("square", "square", "^", "*"), draw.widths()))
    _cancelling(draw, setting, 0.5)
    terms = expanded("y", setting.units, list(domain))

    def judge(result):
        require(result.verdict == "proved", "a polynomial is refuted")
        require(result.degree == max(map(sum, terms), default=0) <= result.degree_bound, "the degree is off")
        wanted = {",".join(map(str, powers)): c for powers, c in terms.items()}
        require(result.polynomials in (None, [wanted]), "the polynomial is off")

    return setting.claim("collapse", {}, judge)


def affine(draw):
    setting = linear_setting(draw)
    _cancelling(draw, setting, 0.4)

    def judge(result):
        if result.verdict == "proved":
            fit = linear(*zip(result.weights[0], setting.inputs), bias=result.bias[0])
            require(not is_possible(setting.domain, setting.units, [("!=", "y", fit)]), "the affine function is off")
        else:
            rows = [[1, *point.values(), setting.at(point)["y"]] for point in map(setting.point, result.points)]
            ranks = [fmpq_mat([[*map(as_fmpq, row[:end])] for row in rows]).rank() for end in (-1, None)]
            require(ranks[0] < ranks[1], "an affine function fits the points")

    return setting.claim("collapse", {}, judge)


def pieces(draw):
    domain = {"x": draw.interval(0.3)}
    setting = Setting(domain, draw.network(domain, JUMPS + BENDS * 3, draw.choice([[2], [3], [2, 1], [2, 2]])))
    _cancelling(draw, setting, 0.2)
    places = cuts(setting.units, [], "x", domain["x"])

    def judge(result):
        lines, starts = list(zip(result.slopes, result.intercepts)), result.breakpoints
        require(result.count == len(lines) and starts == sorted(starts), "the pieces are out of order")
        require(set(starts) <= set(places) and all(a != b for a, b in pairwise(lines)), "a breakpoint is none")
        for low, high in pairwise(places):
            shown = lines[sum(low is not None and start <= low for start in starts)]
            require(shown == line(setting.units, "y", "x", low, high), f"the line after {low} is off")
        for x in (x for x in places if x is not None and has(domain["x"], x)):
            meeting = lines[sum(start < x for start in starts) : sum(start <= x for start in starts) + 1]
            require(setting.at({"x": x})["y"] in [a * x + b for a, b in meeting], f"no piece has the value at {x}")

    return setting.claim("pieces", {}, judge)
