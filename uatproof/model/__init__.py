"""Immutable values: formulas, networks, domains, claims and evidence. No solver, no I/O."""
