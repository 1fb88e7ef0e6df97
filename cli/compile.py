from typing import Any

import click

import algoprob

from .options import json_option, threads_option
from .runner import show


@click.command()
@threads_option
@json_option
def compile(**options: Any) -> None:
    """Compile everything now, so that no later command waits."""
    show(algoprob.compile, options, "Compiling")
