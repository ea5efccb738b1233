"""The command that replays a certificate."""

import typer

app = typer.Typer()
