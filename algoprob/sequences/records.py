"""FASTA, FASTQ, GenBank and EMBL files."""

import re
from itertools import filterfalse

from algoprob.core.errors import InputError
from algoprob.sequences.tokens import Tokens, of_characters, shown

# How a file of each format starts, and the name and the letters of one record.
_FORMATS = {
    "FASTA": (
        r"\s*+(?:[#;].*\n\s*)*+>(?=.*\w).*\n\s*[A-Za-z>;*-]",
        r"^[ \t]*>[ \t]*(\S*).*((?:\n(?![ \t]*>).*)*+)",
    ),
    "FASTQ": (r"\s*@.*\n[A-Za-z.*\n-]+\n\+", r"^@(\S*+).*\n(.*)\n\+.*\n.*"),
    "GenBank": (
        r"\s*(LOCUS +\S+ +\d+ |ORIGIN *\n +1 )",
        r"^(?:LOCUS +(\S++).*\n(?:(?!LOCUS |ORIGIN).*\n)*+)?ORIGIN.*([^/]*)",
    ),
    "EMBL": (r"\s*ID   \S.*\n[A-Z]{2}\b", r"^ID   ([^\s;]++).*\n(?:(?!ID   |SQ).*\n)*+SQ.*([^/]*)"),
}


def read_records(text: str) -> list[tuple[str, Tokens]]:
    """The name and the letters of each record; none if the text has no such format."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    form = next((form for form, (opening, _) in _FORMATS.items() if re.match(opening, text)), None)
    if form is None:
        return []
    record = re.compile(_FORMATS[form][1], re.MULTILINE)
    if form == "FASTQ" and (stray := record.sub("", text).split()):
        raise InputError(f"the FASTQ file has {shown(stray[0])} outside any record of four lines")
    if not (found := [(name or "without a name", body) for name, body in record.findall(text)]):
        raise InputError(f"the {form} file holds no sequence")
    return [(name, _letters(body, form, name)) for name, body in found]


def _letters(body: str, form: str, name: str) -> Tokens:
    """Lower case only marks repeats, so it is read as upper case. Numbers that stand alone give positions."""
    pieces = re.sub(r"[#;].*", "", body).upper().split()
    tokens = of_characters("".join(filterfalse(str.isdecimal, pieces)))
    letters = set(tokens.values)
    return tokens._replace(
        unit="base" if letters <= set("ACGTUN") else "residue",
        remark=f" of {form} record {name}",
        any_case=True,
        usual_alphabet=next((tuple(bases) for bases in ("ACGT", "ACGU") if letters <= set(bases)), None),
    )
