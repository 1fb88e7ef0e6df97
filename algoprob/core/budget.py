"""How far a search may go."""

from dataclasses import dataclass

from algoprob.core.errors import as_whole, require_range

LONGEST_SEARCH = 256  # a ledger has a column for each length; a choice, not tuned
LARGEST_STEP_BUDGET = 100_000_000  # well within the int32 that counts steps; a choice, not tuned


@dataclass(frozen=True)
class Budget:
    """Limits on the programs of a search. Where one is None, each machine keeps its own.

    Parameters
    ----------
    max_length
        The longest program, in the machine's unit. On a union it includes the bits that pick a member.
    max_steps
        The steps that each program may run in all, however much it prints.

    Examples
    --------
    >>> Budget(max_length=24, max_steps=1e6)
    Budget(max_length=24, max_steps=1000000)
    """

    max_length: int | None = None
    max_steps: int | None = None

    def __post_init__(self) -> None:
        for name, low, high in (("max_length", 0, LONGEST_SEARCH), ("max_steps", 1, LARGEST_STEP_BUDGET)):
            if (limit := as_whole(name, getattr(self, name))) is not None:
                require_range(name, limit, low, high)
                object.__setattr__(self, name, limit)
