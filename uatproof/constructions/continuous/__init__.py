"""Networks for real functions."""

__all__: list[str] = []
