"""Tries to make uatproof lie: generated claims, mutated inputs, corrupted certificates and planted faults."""
