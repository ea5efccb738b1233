"""The commands for homework."""

import typer

app = typer.Typer()
