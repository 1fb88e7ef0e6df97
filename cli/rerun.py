"""The `algoprob run` command that reruns a witness."""

import json
import shlex
from contextlib import suppress

from algoprob.core.budget import LARGEST_STEP_BUDGET
from algoprob.core.errors import InputError
from algoprob.sequences.alphabets import read_alphabet
from algoprob.verbs.bounds_result import Complexity
from algoprob.verbs.run import DEFAULT_STEPS

from .options import Options

LONGEST_COMMAND = 400
BUDGETS = ("max_length", "max_steps", "steps_per_symbol")  # of the search, which a single run need not keep


def rerun_command(result: Complexity, length: int, options: Options) -> str:
    """For the Km witness. Empty if there is none, or if the command would be too long to paste."""
    alphabet = _alphabet_words(result.alphabet)
    if "km" not in result.witnesses or alphabet is None:
        return ""
    words = ["algoprob", "run"]
    on_formulas = result.witnesses["km"].machine or ""
    if options["machine"] != "default" or on_formulas:
        words += ["--machine", on_formulas if options["machine"] == "default" else options["machine"]]
    if on_formulas and result.alphabet == ("0", "1"):  # its output is numbers unless an alphabet is named
        alphabet = ["--alphabet", "01"]
    for key, value in options["settings"].items():
        if key not in BUDGETS:
            words += ["--set", f"{key}={_toml(value)}"]
    words += alphabet
    if given := options.get("given"):
        words.append(f"--given={given.spell(given.symbols[:LONGEST_COMMAND])}")
    steps = [own["max_steps"] + own["steps_per_symbol"] * length for own in result.budgets.values()]
    if max(steps, default=0) >= DEFAULT_STEPS:
        words += ["--max-steps", str(min(max(steps) + 1, LARGEST_STEP_BUDGET))]
    text = result.witnesses["km"].text
    command = shlex.join([*words, "--length", str(length), *["--"] * text.startswith("-"), text])
    return command if len(command) <= LONGEST_COMMAND and command.isprintable() else ""


def _alphabet_words(alphabet: tuple[str, ...]) -> list[str] | None:
    if alphabet == tuple(map(str, range(len(alphabet)))):
        return ["--alphabet-size", str(len(alphabet))] if len(alphabet) > 2 else []
    quoted = ('"' + symbol.replace('"', '""') + '"' for symbol in alphabet)
    for text in ("".join(alphabet), ",".join(alphabet), ",".join(quoted)):
        with suppress(InputError):
            if read_alphabet(text) == alphabet:
                return [f"--alphabet={text}"]
    return None


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
