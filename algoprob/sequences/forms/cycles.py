"""Letters, weekdays and months: names that have an order, and start again after the last."""

from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from algoprob.sequences.dates import MONTHS
from algoprob.sequences.forms.form import PLAUSIBLE, Form, Items, Reading, Term, track_of
from algoprob.sequences.forms.smoothness import Track
from algoprob.sequences.numerals import name_of

WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
SHORTEST = {"weekday": 2, "month": 3}  # letters that tell the names apart
USUAL_SHORT = 3


def letters(items: Items) -> Form | None:
    """All are of one case, since in `A, a, B, b` case is the point."""
    for names in list(ascii_uppercase), list(ascii_uppercase.lower()):
        if all(item is None or item in names for item in items):
            places = track_of(names.index, items)
            return Form("letter", list(_readings(names, places)), PLAUSIBLE)
    return None


def weekdays(items: Items) -> Form | None:
    return _named("weekday", WEEKDAYS.split(), items)


def months(items: Items) -> Form | None:
    return _named("month", MONTHS.split(), items)


def _named(unit: str, names: list[str], items: Items) -> Form | None:
    """Any start of a name will do, as in `Tues` or `Sept.`. Answers are cut and cased as the question is."""
    place_of = {
        name[:end].lower(): place
        for place, name in enumerate(names)
        for end in range(SHORTEST[unit], len(name) + 1)
    }
    spelt = {item: name_of(item).removesuffix(".") for item in items if item is not None}
    if not all(word.lower() in place_of for word in spelt.values()):
        return None
    places = track_of(lambda item: place_of[spelt[item].lower()], items)
    if cut := [len(word) for word in spelt.values() if word.title() not in names]:
        names = [name[: min(*cut, USUAL_SHORT)] for name in names]
    text = "".join(spelt.values())
    names = [name.upper() if text.isupper() else name.lower() if text.islower() else name for name in names]
    return Form(unit, list(_readings(names, places)))


def _readings(names: Sequence[str], places: Track) -> Iterator[Reading]:
    size = len(names)

    def term(number: int) -> Term:
        place = (number - 1) % size
        return Term(names[place], names[place], place)

    numbers, how = track_of(lambda place: place + 1, places), f"with {names[0]} as 1"
    yield Reading(how, {"place": numbers}, term)
    for least_step in 0, 1 - size, -(size // 2):  # always on, always back, or the shorter way
        wound = _wound(numbers, size, least_step)
        yield Reading(f"{how}, going round after {names[-1]}", {"place": wound}, term)


def _wound(numbers: Track, size: int, least_step: int) -> Track:
    """The same numbers modulo `size`, with the least steps that are allowed."""
    wound, last = list[int | None](), None
    for number in numbers:
        if number is not None:
            last = number if last is None else last + least_step + (number - last - least_step) % size
        wound.append(None if number is None else last)
    return wound
