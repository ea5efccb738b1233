"""Findings and networks as matplotlib figures."""
