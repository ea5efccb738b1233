"""Claim in, evidence out. Search may be heuristic; only exact or enclosing arithmetic, or z3, decides."""
