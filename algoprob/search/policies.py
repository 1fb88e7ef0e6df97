"""How a `Frontier` is thinned, so that following a long sequence stays cheap.

On a long, simple input millions of programs agree for ever. A policy says which of them go on. It has three
places to act, and a new one overrides those that it needs.
"""

from dataclasses import dataclass, replace

import numpy as np

from algoprob.core.arrays import Counts, Floats
from algoprob.search.decoding import Decoder
from algoprob.search.tree import Nodes
from algoprob.search.walk import Question

TIE_DECIMALS = 6  # log weights that agree to so many places differ only by rounding, and count as tied


class Policy:
    """Thins nothing by itself."""

    def going_on(self, nodes: Nodes) -> Counts | None:
        """Before a walk: the rows of the programs that take part, or None for all."""
        return None

    def asked(self, question: Question) -> Question:
        """During the walk: what is asked of them."""
        return question

    def most_kept(self, position: int) -> int | None:
        """After a walk to `position`: how many of the shortest to keep, or None for all.

        Programs of one length are kept all or none, so the choice does not depend on the order of the walk.
        """
        return None


KEEP_ALL = Policy()


@dataclass(frozen=True)
class KeepShortest(Policy):
    """The shortest programs carry most of the mass."""

    most: int

    def most_kept(self, position: int) -> int:
        return self.most


@dataclass(frozen=True)
class AllowErrors(KeepShortest):
    """Programs may print anything, as long as the decoder finds it close enough to the input."""

    decoder: Decoder

    def asked(self, question: Question) -> Question:
        return replace(question, target=question.target[:0], decoder=self.decoder)


@dataclass(frozen=True)
class KeepLikeliest(KeepShortest):
    """Only the `followed` programs of greatest weight go on. Ties go to the earlier row."""

    followed: int
    log_weights: Floats  # [row]

    def going_on(self, nodes: Nodes) -> Counts:
        return np.argsort(-self.log_weights.round(TIE_DECIMALS), kind="stable")[: self.followed]
