"""Terms: the few primitives that every formula is lowered to, and exact or enclosing ways to compute with them."""
