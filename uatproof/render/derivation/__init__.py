"""Explains each verdict as a list of steps, made from its evidence."""
