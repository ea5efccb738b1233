"""A generated claim, with the means to judge what uatproof says of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from campaign import writing
from campaign.oracles.domains import inside
from campaign.oracles.formulas import Scope, Undefined, from_result


class Disagreement(Exception):
    """The oracle contradicts the result."""


def require(condition, complaint):
    if not condition:
        raise Disagreement(complaint)


@dataclass(frozen=True)
class Claim:
    function: str
    net: str | None
    options: dict
    judge: Callable
    """Takes a result that is not unknown. Raises Disagreement, or Unsure."""
    methods: Sequence[str] = ()
    """Those to force, after the default choice."""
    table: str | None = None
    """The text of the file to give as ``equals``."""
    is_faulty: bool = False
    """The domain is empty or a formula is undefined on it, so the claim must not be proved."""


@dataclass
class Setting:
    """A network on a domain. Parameters are the last names of the domain, and are narrowed only by ``where``."""

    domain: dict
    units: dict
    where: list = field(default_factory=list)
    parameters: Sequence[str] = ()

    @property
    def inputs(self):
        return [name for name in self.domain if name not in self.parameters]

    def at(self, point):
        return Scope(self.units, point)

    def allows(self, point):
        return inside(self.domain, point) and all(map(self.at(point).value, self.where))

    def point(self, shown):
        """A point of a result, which has to be one of the domain."""
        point = {name: from_result(shown[name]) for name in self.domain}
        require(self.allows(point), "the point is outside the domain")
        return point

    def claim(self, function, options, judge, **more):
        given = {"on": writing.domain(self.domain[name] for name in self.inputs)}
        if self.where:
            given["where"] = " and ".join(writing.text(condition, 4) for condition in self.where)
        net = writing.network(self.inputs, self.units, self.parameters)
        return Claim(function, net, given | options, judge, **more)

    def judge_of(self, condition, is_false):
        """For ``check``. ``is_false`` is asked only about a proof, since a counterexample speaks for itself."""

        def judge(result):
            if result.verdict == "proved":
                require(not is_false(), "a false claim is proved")
                return
            try:
                holds = self.at(self.point(result.counterexample)).value(condition)
            except Undefined:
                raise Disagreement("the claim is undefined at the counterexample") from None
            require(not holds, "the claim holds at the counterexample")

        return judge
