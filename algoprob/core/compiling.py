"""How algoprob uses numba. With NUMBA_DISABLE_JIT=1, the same functions run as plain Python.

All compiled code is built without numba's runtime (`_nrt=False`), whose reference counts on arrays would cost
more than a machine's step. So it cannot allocate: Python makes the arrays, and a kernel fills them.
`error_model="numpy"` spares the test for zero before each division. Nothing is called from C, so no time is
spent on compiling an entry for that.
"""

import functools
import logging
import types
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.cpython.unsafe.numbers import leading_zeros
from numba.extending import intrinsic, overload

from algoprob.core.assembling import OPTIONS, Compiled

Function = TypeVar("Function", bound=Callable[..., Any])

UNBOUND: Any = None  # the value of a name that `specialised` will bind

# An unsigned index spares numba's test for negative ones. Never do arithmetic with it: that gives floats.
unsigned = cast(Callable[[int], int], np.uint64)
wide = cast(Callable[[int], int], np.int64)  # numba's `int` keeps the width and sign of its argument


class _Notice(event.Listener):  # type: ignore[misc]
    """Says once why a first run is slow."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and _is_ours(started.data["dispatcher"].py_func):
            self.said = True
            logging.getLogger("algoprob").info("Compiling for this computer. Later runs reuse the result.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Notice())


def inline(function: Function) -> Function:
    """Compile a helper into its callers, as a family's `run` must be.

    Parameters
    ----------
    function
        One that numba can compile, and that allocates nothing.

    Examples
    --------
    >>> @inline
    ... def successor(symbol, alphabet_size):
    ...     return (symbol + 1) % alphabet_size
    >>> successor(2, 3)
    0
    """
    return _compiled(function, _is_ours(function), forceinline=True)


def outline(function: Function) -> Function:
    """Compile a helper for a rare path, which would slow a hot loop down if it were inlined there."""
    return _compiled(function, _is_ours(function))


def kernel(function: Function, cached: bool = True) -> Function:
    """Compile a function that Python calls. It releases the GIL and allocates nothing."""
    return _compiled(function, cached)


def _compiled(function: Function, cached: bool, **options: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    compiled = Compiled(function, {}, OPTIONS | options)
    if cached and not function.__closure__:  # a closure's values are in no source file
        compiled.enable_caching()
    return cast(Function, compiled)


def _is_ours(function: Callable[..., Any]) -> bool:
    """The cache folder's hash covers only our own sources."""
    return str(function.__module__).startswith("algoprob.")


@functools.cache
def specialised(template: Function, **helpers: Callable[..., Any]) -> Function:
    """The kernel made from `template` by binding its global names to the given @inline helpers.

    A kernel that took the helpers as arguments could neither inline them nor be cached.
    """
    copy = types.FunctionType(template.__code__, template.__globals__ | helpers, template.__name__)
    names = [f"{helper.__module__}.{helper.__name__}" for helper in helpers.values()]
    copy.__qualname__ = "_".join([template.__name__, *names]).replace("algoprob.", "").replace(".", "_")
    return cast(Function, kernel(copy, cached=all(map(_is_ours, helpers.values()))))


def floor_log2(value: int) -> int:
    """For a value of 1 or more. Kernels may call it too."""
    return int(value).bit_length() - 1


@overload(floor_log2, jit_options={"forceinline": True, "_nrt": False}, strict=False)  # type: ignore[untyped-decorator]
def _compiled_floor_log2(value: Any) -> Callable[[int], int]:
    return lambda value: int(63 - leading_zeros(np.int64(value)))


def bit_count(word: int) -> int:
    """For a word of 0 or more. Kernels may call it too."""
    return int(word).bit_count()


@intrinsic  # type: ignore[untyped-decorator]
def _population(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@overload(bit_count, jit_options={"forceinline": True, "_nrt": False}, strict=False)  # type: ignore[untyped-decorator]
def _compiled_bit_count(word: Any) -> Callable[[int], int]:
    return lambda word: int(_population(word))
