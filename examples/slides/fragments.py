"""Writes the fragments and the figure that slides.tex includes, in the current folder."""

import uatproof as up

XOR = "h1 = step(x1 - x2 - 1/2); h2 = step(x2 - x1 - 1/2); y = step(h1 + h2 - 1/2)"
LINEAR = [([[1, 2], [3, -1]], [1, 0]), ([[1, -1]], [4])]
course = {"layers": "brackets", "symbols": {"step": "H"}}

up.smallest(equals="x1 xor x2", at_most=0, latex="one-unit.tex", fragment=True)
up.check(XOR, equals="x1 xor x2", latex="xor.tex", fragment=True, style=course, plot="regions.pdf")
up.collapse(LINEAR, latex="collapse.tex", fragment=True, style=course | {"views": "matrices"})
