"""The textbook networks, for any size. Each function returns a network with the claim that it meets."""

from uatproof.constructions import continuous, discrete
from uatproof.constructions.construction import Construction
from uatproof.constructions.continuous import *  # noqa: F403
from uatproof.constructions.discrete import *  # noqa: F403

__all__ = ["Construction"]
__all__ += discrete.__all__
__all__ += continuous.__all__
