"""The model `solomonoff`: a machine's M alone, from sampled programs or from the search."""

from contextlib import suppress

from algoprob.core.errors import require_range
from algoprob.core.mixture import Mixture
from algoprob.families.machine import Unable
from algoprob.families.search import Search
from algoprob.models.universal import searched_prior
from algoprob.search.draws import MOST_SAMPLES, MOST_SEED

USUAL_SAMPLES = 1 << 14  # on brainphoque, twice as many take twice as long and save little


def solomonoff(alphabet_size: int, search: Search, samples: int = USUAL_SAMPLES, seed: int = 0) -> Mixture:
    """The machine's M, with Solomonoff's normalisation. With no `samples`, it is the search's lower bound."""
    require_range("samples", samples, 0, MOST_SAMPLES)
    require_range("seed", seed, 0, MOST_SEED)
    trees = {}
    for part in search.machine.parts():
        with suppress(Unable):  # a formula needs no samples, and a finder has no tree to take them from
            trees[part.name] = part.machine.one_tree()
    if not samples or not trees:
        return searched_prior(alphabet_size, search)
    from algoprob.models.sampled import SampledMixture  # no other model pays for loading it

    return SampledMixture(alphabet_size, search, trees, samples, seed)
