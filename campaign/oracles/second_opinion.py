"""Asks cvc5 about the campaign's formulas, in an encoding of its own: every part is a real number."""

import cvc5

from campaign.oracles.domains import Interval
from campaign.oracles.formulas import COMPARISONS, THRESHOLDS, Unsure

_MILLISECONDS = 1000
_CONDITIONS = {
    **{op: f"({op} {{0}} {{1}})" for op in COMPARISONS},
    "==": "(= {0} {1})",
    "!=": "(distinct {0} {1})",
    **{op: f"({op.replace('->', '=>')} (> {{0}} 0.0) (> {{1}} 0.0))" for op in ("and", "or", "xor", "->")},
    "not": "(<= {0} 0.0)",
}


def _number(x):
    size = f"(/ {abs(x.numerator)}.0 {x.denominator}.0)"
    return f"(- {size})" if x < 0 else size


_FORMS = {
    **{op: f"(ite {condition} 1.0 0.0)" for op, condition in _CONDITIONS.items()},
    **{
        op: "(ite (< {{0}} 0.0) {} (ite (= {{0}} 0.0) {} {}))".format(*map(_number, levels))
        for op, levels in THRESHOLDS.items()
    },
    "relu": "(ite (> {0} 0.0) {0} 0.0)",
    "leaky_relu": "(ite (> {0} 0.0) {0} (* {1} {0}))",
    "abs": "(ite (> {0} 0.0) {0} (- {0}))",
    "max": "(ite (> {0} {1}) {0} {1})",
    "min": "(ite (< {0} {1}) {0} {1})",
    "if": "(ite (> {0} 0.0) {1} {2})",
    "square": "(* {0} {0})",
    "*": "(* {0} {1})",
}


def _term(formula):
    if type(formula) is not tuple:
        return formula if type(formula) is str else _number(formula)
    op, *args = formula
    if op == "linear":
        return f"(+ {_number(args[2])} {' '.join(f'(* {_number(w)} {_term(a)})' for w, a in zip(*args[:2]))})"
    if op == "^":
        return f"(* 1.0 {' '.join([_term(args[0])] * args[1])})"
    return _FORMS[op].format(*map(_term, args))


def is_possible(domain, units, conditions, logic="QF_LRA"):
    """Whether some point of the domain meets all the conditions."""
    lines = [f"(set-logic {logic})", *(f"(declare-const {name} Real)" for name in domain)]
    lines += [f"(define-fun {name} () Real {_term(formula)})" for name, formula in units.items()]
    for name, axis in domain.items():
        if isinstance(axis, Interval):
            conditions = [*conditions, *axis.conditions(name)]
        else:
            lines.append(f"(assert (or false {' '.join(f'(= {name} {_number(x)})' for x in axis)}))")
    lines += [f"(assert (> {_term(condition)} 0.0))" for condition in conditions]
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(_MILLISECONDS))
    solver.setOption("incremental", "false")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, "\n".join(lines), "claim")
    while not (command := parser.nextCommand()).isNull():
        if complaint := command.invoke(solver, parser.getSymbolManager()):
            raise ValueError(complaint)
    answer = solver.checkSat()
    if answer.isUnknown():
        raise Unsure
    return answer.isSat()
