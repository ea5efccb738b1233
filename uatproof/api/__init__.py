"""The public functions, and the networks and results that users hold."""
