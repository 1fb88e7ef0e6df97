"""How a kernel is put together, so that it compiles quickly.

Left to itself, numba treats each helper as a program of its own. It gives the helper an entry from Python,
optimises it and makes machine code of it, and does so again inside every function that reaches it. Here a
helper is only translated, to a *part*. The kernel that Python calls links its parts, and is optimised once.
"""

from collections.abc import Callable
from typing import Any

import llvmlite.binding
from numba.core import compiler, typed_passes, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.typing import make_concrete_template

from algoprob.core.caching import KernelCache

OPTIONS = {"nopython": True, "nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class Compiled(CPUDispatcher):  # type: ignore[misc]
    """A function that is a kernel to Python, and a part to the compiled code that calls it."""

    def __init__(self, function: Callable[..., Any], locals: dict[str, Any], options: dict[str, Any]) -> None:
        super().__init__(function, locals, options, _Compiler)
        self._parts: dict[tuple[Any, ...], Any] = {}

    def enable_caching(self) -> None:
        self._cache = KernelCache(self.py_func)

    @global_compiler_lock  # type: ignore[untyped-decorator]
    def compile(self, signature: Any) -> Any:
        if signature in self.overloads or not isinstance(self._cache, KernelCache):
            return super().compile(signature)
        with self._cache.turn_to_compile(signature, self.targetctx):
            return super().compile(signature)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """numba asks this when it finds the types of a caller."""
        parameters, given = self._compiler.fold_argument_types(arguments, keywords)
        if (plain := tuple(map(_plain, given))) not in self._parts:
            with self._compiling_counter:  # by which numba knows a recursive call
                made = part(self.targetctx, self.py_func, plain, inlined="forceinline" in self.targetoptions)
            self.targetctx.insert_user_function(made.fndesc, made.fndesc, [made.library])
            self._parts[plain] = made
        template = make_concrete_template(self.__name__, self.__name__, [self._parts[plain].signature])
        return template, parameters, given, {}

    def get_overload(self, arguments: Any) -> Any:
        """numba asks this when it generates the call."""
        return self._parts[tuple(arguments)].fndesc


def _plain(kind: Any) -> Any:
    """A constant, an int32 and an int64 would each get a part of their own, though all count in 64 bits."""
    if isinstance(kind, types.IntegerLiteral | types.BooleanLiteral):
        kind = kind.literal_type
    return types.int64 if kind in types.signed_domain else kind


def part(
    context: Any, function: Callable[..., Any], arguments: Any, result: Any = None, inlined: bool = False
) -> Any:
    """Translate a function for these types. Without that of its `result`, numba infers it."""
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model, flags.forceinline = OPTIONS["_nrt"], OPTIONS["error_model"], inlined
    typed = function, arguments, result
    return compiler.compile_extra(context.typing_context, context, *typed, flags, {}, None, _Compiler)


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        library = _Part if self.state.flags.no_compile else _Whole
        self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        # This pass looks for expressions of whole arrays, which would allocate.
        pipeline.passes = [step for step in pipeline.passes if step[0] is not typed_passes.NopythonRewrites]
        return [pipeline]


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def add_linking_library(self, library: Any) -> None:
        if library is not rtsys.library:  # numba's runtime, which nothing calls
            super().add_linking_library(library)


class _Part(_Library):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """It needs no machine code."""
        self._finalized = True


class _Whole(_Library):
    def add_ir_module(self, module: Any) -> None:
        # The entry from Python only unpacks arguments, and for many arrays it is longer than the kernel.
        for function in module.functions if module.name == "wrapper" else ():
            if not function.is_declaration:
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        """numba would first make another round of passes, to prune reference counts. We have none."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)

    def serialize_using_object_code(self) -> Any:
        """numba would store all the code a second time, for others to link, and parse it at each start."""
        stubs = "".join(f'define void @"{own.name}"() {{ ret void }}' for own in self.get_defined_functions())
        bitcode = llvmlite.binding.parse_assembly(stubs).as_bitcode()
        return self.name, "object", (self._get_compiled_object(), bitcode)
