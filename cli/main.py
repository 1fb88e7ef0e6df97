"""The entry point. Commands import the library only when they run, so that `--help` stays quick."""

import atexit
import gc
import io
import logging
import os
import sys
from typing import Any

import click

from algoprob.core.errors import InputError

from .bet import bet
from .classify import classify
from .compare import compare
from .compile import compile
from .complexity import complexity
from .decide import decide
from .deficiency import deficiency
from .distance import distance
from .draw import draw
from .enumerate import enumerate_command
from .experiment import experiment
from .explore import explore
from .learn import learn
from .machines import machines
from .predict import predict
from .progress import progress
from .run import run
from .sample import sample
from .surprise import surprise
from .tree import tree


def _failure(message: str) -> click.ClickException:
    from algoprob.core.report import printable

    return click.ClickException("\n".join(map(printable, message.split("\n"))))


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack Ω, or a user's symbol
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*args, **options)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except InputError as error:
            raise _failure(str(error)) from None
        except MemoryError:
            raise click.ClickException("out of memory: try a shorter input or smaller budgets") from None
        except BrokenPipeError:
            raise  # click leaves quietly
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise _failure(f"{place}{error.strerror or error}") from None


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="algoprob")
def main() -> None:
    """Algorithmic probability: what comes next, which program explains it, and how sure that is."""
    logger = logging.getLogger("algoprob")
    logger.handlers, logger.level = [logging.StreamHandler()], logging.INFO
    # Without a handler at the root, Dask adds its own, and logs tracebacks for faults that we put in a line.
    logging.basicConfig(handlers=[logging.NullHandler()])
    # Loading numba makes many lasting objects, and sweeping them often, and at exit, slows a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    sys.set_int_max_str_digits(0)  # the readers limit the size of a number themselves
    # We multiply no large matrices, and starting a thread for each core only slows the import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


for command in (
    *(predict, compare, deficiency, surprise, decide, bet, classify, distance),
    *(complexity, tree, enumerate_command, run, sample, machines, learn),
    *(experiment, progress, explore, draw, compile),
):
    main.add_command(command)
