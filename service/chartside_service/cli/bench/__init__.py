"""`chartside bench`, and the commands under it."""

import typer

from chartside_service.cli.bench import compare, dataset, run, workbench

app = typer.Typer()
app.callback(invoke_without_command=True)(run.bench)
app.command()(workbench.workbench)
app.command()(compare.compare)
app.command()(dataset.fetch)
app.command("import")(dataset.import_)
app.command()(dataset.serve)
