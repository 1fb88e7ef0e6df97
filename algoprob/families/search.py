"""`Search`: which machine to search, how far, and on which workers.

Every verb turns its keywords into one of these first, so this is where the user's budget is applied.
"""

import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypedDict

from algoprob.core.budget import Budget
from algoprob.core.errors import InputError, require_type
from algoprob.core.workers import Watcher, Workers
from algoprob.families.definitions import MachineLike, Settings, load_machine
from algoprob.families.machine import Machine


class SearchOptions(TypedDict, total=False):
    """The keywords that every verb which searches takes. See `Search.of`."""

    search: "Search | None"
    settings: Settings | None
    max_length: int | None
    max_steps: int | None
    threads: int | None
    scheduler: str | None
    watcher: Watcher | None


@dataclass(frozen=True, init=False)
class Search:
    """A machine, a budget and workers. Any verb that searches takes one as `search=`.

    Parameters
    ----------
    machine
        A shipped machine's name, the path of a TOML file, a dict of fields, or a `Machine`.
    budget
        Limits in place of the machine's own.
    settings
        Fields of the machine to override. A key such as `"codes.read"` reaches into a table.
    threads
        How many cores to use; by default all.
    scheduler
        The address of a Dask scheduler, whose workers are used in place of threads.
    watcher
        Is told now and then how much is done, of how much. It may raise to stop the work.

    Examples
    --------
    >>> import algoprob
    >>> search = Search("echo", Budget(max_length=20), threads=1)
    >>> search.machine.max_length
    20
    >>> algoprob.predict("010101", 4, search=search).continuation
    ['0', '1', '0', '1']
    """

    machine: Machine  # with the budget applied
    budget: Budget
    workers: Workers
    settings: Settings = field(repr=False)
    source: MachineLike = field(repr=False, compare=False)  # the machine as it was named
    is_default: bool = field(repr=False)  # the machine is `default`, so a verb may pick one for its input

    def __init__(
        self,
        machine: MachineLike = "default",
        budget: Budget | None = None,
        *,
        settings: Settings | None = None,
        threads: int | None = None,
        scheduler: str | None = None,
        watcher: Watcher | None = None,
    ) -> None:
        require_type("budget", budget, Budget | None, "a Budget")
        budget = budget or Budget()
        vars(self).update(
            machine=load_machine(machine, settings, budget.max_length, budget.max_steps),
            budget=budget,
            workers=Workers(threads, watcher, scheduler),
            settings=dict(settings or {}),
            source=machine,
            is_default=machine == "default",
        )

    @classmethod
    def of(
        cls,
        machine: MachineLike = "default",
        *,
        search: "Search | None" = None,
        settings: Settings | None = None,
        max_length: int | None = None,
        max_steps: int | None = None,
        threads: int | None = None,
        scheduler: str | None = None,
        watcher: Watcher | None = None,
    ) -> "Search":
        """The search that a verb's keywords describe: a whole `search`, or its parts one by one.

        `max_length` and `max_steps` make the `Budget`. The others are those of the class.
        """
        if search is None:
            budget = Budget(max_length, max_steps)
            return cls(
                machine, budget, settings=settings, threads=threads, scheduler=scheduler, watcher=watcher
            )
        require_type("search", search, Search, "a Search")
        if machine != "default" or any(
            one is not None for one in (settings, max_length, max_steps, threads, scheduler)
        ):
            raise InputError(
                "a Search holds the machine, the budgets and the workers: give it, or give those"
            )
        return search if watcher is None else search.watched_by(watcher)

    @classmethod
    def taken(cls, machine: MachineLike, options: dict[str, Any]) -> "Search":
        """As `of`, for a verb that passes other `options` on. It takes its own keywords out of them."""
        return cls.of(
            machine, **{name: options.pop(name) for name in SearchOptions.__annotations__ if name in options}
        )

    def __hash__(self) -> int:
        return hash((self.machine.name, self.budget))

    @property
    def names_length(self) -> bool:
        """Whether the user chose the length budget, which a verb must then keep to."""
        return self.budget.max_length is not None or any(
            str(key).endswith("max_length") for key in self.settings
        )

    def with_machine(self, machine: MachineLike) -> Self:
        """The same settings, budget and workers, for another `machine`."""
        return type(self)(machine, self.budget, settings=self.settings).on(self.workers)

    def watched_by(self, watcher: Watcher | None) -> Self:
        """The same search with another watcher. A verb that counts its own progress gives None."""
        return self.on(replace(self.workers, watcher=watcher))

    def on_one_thread(self) -> Self:
        """For a verb that runs many searches side by side."""
        return self.on(Workers(1))

    def on(self, workers: Workers) -> Self:
        """The same machine and budget, on other `workers`."""
        twin = copy.copy(self)
        vars(twin).update(workers=workers)
        return twin
