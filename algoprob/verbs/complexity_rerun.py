"""The `algoprob run` command that reruns a witness."""

import json
import shlex
from contextlib import suppress
from pathlib import Path

from algoprob.core.budget import LARGEST_STEP_BUDGET
from algoprob.core.errors import InputError
from algoprob.core.program import Program
from algoprob.families.machine import Limits
from algoprob.families.programs import USUAL_STEPS
from algoprob.families.search import Search
from algoprob.sequences import Sequence
from algoprob.sequences.alphabets import read_alphabet

LONGEST_COMMAND = 400  # characters that one would still paste; a choice, not tuned


def rerun_command(
    witness: Program | None,
    search: Search,
    alphabet: tuple[str, ...],
    length: int,
    given: Sequence,
    budgets: dict[str, dict[str, int]],
) -> str:
    """Empty if there is no witness, if no command can name the machine, or if it would be too long."""
    if witness is None or len(witness.text) > LONGEST_COMMAND or not isinstance(search.source, str | Path):
        return ""
    if (alphabet_words := _alphabet_words(alphabet)) is None:
        return ""
    if search.machine.for_numbers() and alphabet == ("0", "1"):  # or else it would print numbers
        alphabet_words = ["--alphabet", "01"]
    words = ["algoprob", "run"] if search.is_default else ["algoprob", "run", "--machine", str(search.source)]
    for key, value in search.settings.items():
        if key not in Limits._fields:  # a single run need not keep to the search's budgets
            words += ["--set", f"{key}={_toml(value)}"]
    words += alphabet_words
    if len(given):
        words.append(f"--given={given.spell(given.symbols[:LONGEST_COMMAND])}")
    steps = max((own["max_steps"] + own["steps_per_symbol"] * length for own in budgets.values()), default=0)
    if steps >= USUAL_STEPS:
        words += ["--max-steps", str(min(steps + 1, LARGEST_STEP_BUDGET))]
    words += ["--length", str(length)]
    if witness.text.startswith("-"):
        words.append("--")
    command = shlex.join([*words, witness.text])
    return command if len(command) <= LONGEST_COMMAND and command.isprintable() else ""


def _alphabet_words(alphabet: tuple[str, ...]) -> list[str] | None:
    """The option that names this alphabet; None if none is read back as it."""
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
    return json.dumps(value, ensure_ascii=False, default=str)
