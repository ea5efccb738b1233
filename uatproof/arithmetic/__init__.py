"""Exact numbers, rigorous enclosures and Taylor arithmetic. Nothing here knows what a network is."""
