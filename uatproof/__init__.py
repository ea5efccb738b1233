"""Proves what a small neural network computes, or gives an exact counterexample.

The public interface is what this module, ``uatproof.constructions`` and ``uatproof.testing`` export.
Everything else may change.

>>> import uatproof as up
>>> print(up.check("y = step(x1 + x2 - 1.5)", equals="x1 and x2"))
PROVED  y = x1 and x2 on {0,1}^2
  by z3
"""

from uatproof import constructions
from uatproof.api.certificates import RecheckResult, recheck
from uatproof.api.figures import plot_errors
from uatproof.api.making import ApproximateResult, NetworkResult, SeparatesResult, SmallestResult, separates, smallest
from uatproof.api.networks import Network, network
from uatproof.api.proving import bound, check, collapse, pieces, solve
from uatproof.api.results import BoundResult, CheckResult, CollapseResult, PiecesResult, Result, SolveResult
from uatproof.api.statements import illustrate, proved, refuted
from uatproof.building import approximate, build
from uatproof.errors import InputError, RoundingWarning
from uatproof.grading.classes.results import GradeResult
from uatproof.grading.grade import grade

__all__ = [
    "ApproximateResult",
    "BoundResult",
    "CheckResult",
    "CollapseResult",
    "GradeResult",
    "InputError",
    "Network",
    "NetworkResult",
    "PiecesResult",
    "RecheckResult",
    "Result",
    "RoundingWarning",
    "SeparatesResult",
    "SmallestResult",
    "SolveResult",
    "approximate",
    "bound",
    "build",
    "check",
    "collapse",
    "constructions",
    "grade",
    "illustrate",
    "network",
    "pieces",
    "plot_errors",
    "proved",
    "recheck",
    "refuted",
    "separates",
    "smallest",
    "solve",
]
