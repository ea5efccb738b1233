"""Replays certificates. It imports no prover, and searches for nothing."""
