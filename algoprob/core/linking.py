"""A kernel with dozens of cases and several callers, which is compiled once for all of them."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import llvmlite.binding
from numba import int64, types
from numba.core import cgutils
from numba.core.typing.templates import infer_global, make_concrete_template
from numba.extending import lower_builtin

from algoprob.core.assembling import part
from algoprob.core.caching import PUBLISHERS
from algoprob.core.compiling import Function, kernel

Value = TypeVar("Value")


def switch(cases: Mapping[int, Callable[..., Value]], signature: Any) -> Callable[..., Value]:
    """A function for kernels, which cannot index a list of functions. Its first argument picks the case.

    The cases are plain functions with this numba signature. They are compiled straight into the caller.
    """
    apply = _in_python(*cases.items())

    @_generating(apply, signature.return_type(int64, *signature.args))
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        result = cgutils.alloca_once(builder, context.get_value_type(signature.return_type), zfill=True)
        branches = builder.switch(arguments[0], end := builder.append_basic_block())
        for place, case in cases.items():
            branches.add_case(place, block := builder.append_basic_block())
            builder.position_at_end(block)
            callee = part(context, case, signature.args, signature.return_type)
            context.add_linking_libs([callee.library])
            builder.store(context.call_internal(builder, callee.fndesc, signature, arguments[1:]), result)
            builder.branch(end)
        builder.position_at_end(end)
        return builder.load(result)

    return apply


def _in_python(*cases: tuple[int, Callable[..., Value]]) -> Callable[..., Value]:
    """The same choice without numba. It is a new function each time, so it can get its own compiled form."""
    (place, case), *later = cases
    rest = _in_python(*later) if later else case
    return lambda which, *arguments: case(*arguments) if which == place else rest(which, *arguments)


def shared_kernel(signature: Any) -> Callable[[Function], Function]:
    """As `kernel`, but other kernels call its machine code and get no copy."""

    def share(function: Function) -> Function:
        compiled, symbol = kernel(function), f"shared.{function.__module__}.{function.__name__}"
        PUBLISHERS[symbol] = functools.partial(_publish, symbol, compiled, signature)

        @functools.wraps(function)
        def shared(*arguments: Any) -> Any:
            return compiled(*arguments)

        @_generating(shared, signature)
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            PUBLISHERS[symbol]()
            convention, typed = context.call_conv, (signature.return_type, signature.args)
            callee = cgutils.get_or_insert_function(
                builder.module, convention.get_function_type(*typed), symbol
            )
            status, result = convention.call_function(builder, callee, *typed, arguments)
            with cgutils.if_unlikely(builder, status.is_error):  # as with NUMBA_BOUNDSCHECK
                convention.return_status_propagate(builder, status)
            return result

        return cast(Function, shared)

    return share


def _publish(symbol: str, compiled: Any, signature: Any) -> None:
    """Compile or load a shared kernel, and tell the linker where it is."""
    compiled.compile(signature.args)
    result = compiled.overloads[signature.args]
    llvmlite.binding.add_symbol(symbol, result.library.get_pointer_to_function(result.fndesc.mangled_name))


def _generating(function: Callable[..., Any], signature: Any) -> Callable[[Function], Function]:
    """A decorator for what generates the code of a call to `function`."""
    template = make_concrete_template(function.__name__, function, [signature])
    infer_global(function, types.Function(template))
    return cast(Callable[[Function], Function], lower_builtin(function, types.VarArg(types.Any)))
