"""Homework: problems, the marking of answers, and whole classes."""
