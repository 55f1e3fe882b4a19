"""`chartside model`."""

import typer

app = typer.Typer(no_args_is_help=True, help="Run the model's server.")
