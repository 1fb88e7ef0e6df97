"""FASTA, FASTQ, GenBank and EMBL files."""

import re

from algoprob.errors import InputError
from algoprob.sequences.tokens import Tokens, of_characters

# How a file of each format starts, and the name and the letters of one record.
_FORMATS = {
    "FASTA": (
        r"\s*(?:[#;].*\n\s*)*>.*\w.*\n\s*[A-Za-z>;*-]",
        r"(?m)^[ \t]*>[ \t]*(\S*).*((?:\n(?![ \t]*>).*)*+)",
    ),
    "FASTQ": (r"\s*@.*\n[A-Za-z.\n]+\n\+", r"(?m)^@(\S*).*\n([A-Za-z.\n]*?)\n\+.*\n.*"),
    "GenBank": (r"\s*(LOCUS +\S+ +\d+ |ORIGIN *\n +1 )", r"(?ms)^(?:LOCUS +(\S+).*?^)?ORIGIN[^\n]*([^/]*)"),
    "EMBL": (r"\s*ID   \S.*\n[A-Z]{2}\b", r"(?ms)^ID   ([^\s;]+).*?^SQ[^\n]*([^/]*)"),
}


def read_records(text: str) -> list[tuple[str, Tokens]]:
    """The name and the letters of each record; none if the text has no such format."""
    start = re.sub(r"\r\n?", "\n", text[:100_000])
    form = next((form for form, (opening, _) in _FORMATS.items() if re.match(opening, start)), None)
    if form is None:
        return []
    found = re.findall(_FORMATS[form][1], re.sub(r"\r\n?", "\n", text))
    if not found:
        raise InputError(f"the {form} file holds no sequence")
    return [
        (name or "without a name", _letters(body, form, name or "without a name")) for name, body in found
    ]


def _letters(body: str, form: str, name: str) -> Tokens:
    """Lower case only marks repeats, so it is read as upper case. Digits only number the lines."""
    tokens = of_characters("".join(re.sub(r"[#;].*|\d+", "", body).split()).upper())
    letters = set(tokens.values)
    return tokens._replace(
        unit="base" if letters <= set("ACGTUN") else "residue",
        remark=f" of {form} record {name}",
        any_case=True,
        usual_alphabet=next((tuple(bases) for bases in ("ACGT", "ACGU") if letters <= set(bases)), None),
    )
