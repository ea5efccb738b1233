"""The network diagram: one layout, drawn as SVG, as TikZ or by matplotlib."""
