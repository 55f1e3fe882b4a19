"""`chartside model serve`, which starts vLLM on this machine."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from chartside_service.vllm.config import VERSION, VllmConfig

app = typer.Typer(no_args_is_help=True, help="Run the model's server.")


@app.command()
def serve(
    more: Annotated[
        list[str] | None, typer.Argument(metavar="[-- FLAGS]", help="Extra flags for `vllm serve`.")
    ] = None,
    weights: Annotated[
        str | None,
        Option(metavar="FOLDER", help="The weights of --name.", show_default="downloaded from the hub"),
    ] = None,
    name: Annotated[
        str | None,
        Option(
            "--name",
            metavar="NAME",
            help="The base model's name on the Hugging Face hub.",
            show_default=f"the adapter's, the weights', or {VllmConfig.name}",
        ),
    ] = None,
    adapter: Annotated[
        list[Path] | None,
        Option(
            metavar="FOLDER",
            help="An adapter, which is served under its folder's name. Repeatable.",
            show_default="Granite's shipped one, unless --name is given",
        ),
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Beyond loopback, it needs CHARTSIDE_MODEL_API_KEY.")
    ] = VllmConfig.host,
    port: Annotated[int, Option(metavar="NUMBER", min=1, max=65535)] = VllmConfig.port,
    gpus: Annotated[int, Option(metavar="N", min=1, help="How many GPUs to use.")] = VllmConfig.gpus,
    window: Annotated[
        int | None,
        Option(
            metavar="TOKENS", min=1, help="The context window, reply included.", show_default="by the model"
        ),
    ] = None,
    cert_file: Annotated[Path | None, Option(metavar="FILE", help="The TLS certificate.")] = None,
    key_file: Annotated[Path | None, Option(metavar="FILE", help="The certificate's key.")] = None,
    vllm: Annotated[
        str | None,
        Option(metavar="PROGRAM", help="Your own `vllm`.", show_default=f"{VERSION}, installed by uv"),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the command, and start nothing.")] = False,
) -> None:
    """Start vLLM with the Helm chart's flags, without containers."""
    from chartside_service.settings import load_settings
    from chartside_service.vllm import launcher

    config = launcher.build_config(weights, name, adapter or [], cert_file, key_file)
    config = replace(config, host=host, port=port, gpus=gpus, window=window)
    command = launcher.build_command(config, vllm, more or [], load_settings().model_api_key)
    if dry_run:
        typer.echo(command)
        return
    typer.echo(launcher.describe_connection(config), err=True)
    command.exec()
