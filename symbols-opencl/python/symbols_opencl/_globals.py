"""Handles to a program's symbols."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from ctypes import byref, c_size_t, c_void_p
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._dtypes import element_and_shape
from ._library import Info, Kind, Type, check, library, require_layer
from ._values import converted

if TYPE_CHECKING:
    import pyopencl as cl

_BOUND_KINDS = (Kind.POINTER, Kind.IMAGE, Kind.SAMPLER, Kind.BUFFER)


class Global:
    """A symbol of a program, or a part of one. Each device has its own value, so each call takes a queue.

    Its type is looked up at each use, so it stays right if the program is built again.

    Attributes:
        name: What it was asked for as, such as "state.gain".
    """

    def __init__(self, program: cl.Program, name: str) -> None:
        _check_program(program)
        if not isinstance(name, str):
            raise TypeError(f"the name must be a str, and not a {type(name).__name__}")
        if "\0" in name:
            raise ValueError(f"the name {name!r} has a NUL character")
        self._program = program
        self.name = name
        self._info()

    @property
    def type_name(self) -> str:
        """Its type in the source, such as "float4[16]"."""
        return str(self._type().name.decode())

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of its elements, or its own type if it is no array."""
        return element_and_shape(self._type())[0]

    @property
    def shape(self) -> tuple[int, ...]:
        """Its array dimensions."""
        return element_and_shape(self._type())[1]

    @property
    def is_constant(self) -> bool:
        """Whether kernels can only read it."""
        return bool(self._info().is_constant)

    def __repr__(self) -> str:
        return f"<Global {self.name}: {self.type_name}>"

    def set(self, queue: cl.CommandQueue, value: object, wait_for: Sequence[cl.Event] | None = None) -> None:
        """Copies a value to it, and returns when that is done.

        The value must have its shape, or be one element for all of them. A struct is a tuple, or a value of `dtype`.
        A vector can also be the last axis of an array. An integer that cannot hold its value exactly is an error.
        """
        declared = self._type()
        if declared.kind in _BOUND_KINDS:
            raise TypeError(f"`{self.name}` has the type `{self.type_name}`; give it an object with bind()")
        array = converted(value, *element_and_shape(declared), self.name)
        self._copy(library.clEnqueueWriteGlobalVariableINTEL, queue, array, wait_for)

    def get(self, queue: cl.CommandQueue, wait_for: Sequence[cl.Event] | None = None) -> Any:
        """Its value, as a new array, or as a NumPy scalar if it is no array."""
        dtype, shape = element_and_shape(self._type())
        array = np.empty(shape, dtype)
        self._copy(library.clEnqueueReadGlobalVariableINTEL, queue, array, wait_for)
        return array[()]

    def bind(self, queue: cl.CommandQueue, value: cl.MemoryObjectHolder | cl.Sampler | None) -> None:
        """Gives a pointer its buffer, or an image or a sampler its object, which it keeps alive. `None` takes it away.

        The buffer of a `pyopencl.array.Array` is its `data`.
        """
        import pyopencl as cl

        wanted = cl.Sampler if self._type().kind == Kind.SAMPLER else cl.MemoryObjectHolder
        if value is not None and not isinstance(value, wanted):
            raise TypeError(f"`{self.name}` takes a {wanted.__name__}, and cannot take a {type(value).__name__}")
        handle = c_void_p(None if value is None else value.int_ptr)
        check(library.symbols_bind(*self._address(queue), ctypes.sizeof(handle), byref(handle)))

    def memory(self, queue: cl.CommandQueue) -> tuple[cl.Buffer, int]:
        """The buffer that holds it, and its offset there in bytes, for copies on the device.

        Other symbols may share the buffer.
        """
        import pyopencl as cl

        handle = c_void_p()
        offset_bytes = c_size_t()
        check(library.symbols_get_memory(*self._address(queue), byref(handle), byref(offset_bytes), None))
        buffer: Any = cl.Buffer.from_int_ptr(handle.value or 0, retain=True)
        return buffer, offset_bytes.value

    def _address(self, queue: cl.CommandQueue) -> tuple[int, int, bytes]:
        import pyopencl as cl

        if not isinstance(queue, cl.CommandQueue):
            raise TypeError(f"the first argument must be a CommandQueue, and not a {type(queue).__name__}")
        return queue.int_ptr, self._program.int_ptr, self.name.encode()

    def _info(self) -> Info:
        info = Info()
        check(library.symbols_find(self._program.int_ptr, None, self.name.encode(), byref(info)))
        return info

    def _type(self) -> Type:
        declared: Type = self._info().type.contents
        return declared

    def _copy(
        self,
        function: Callable[..., int],
        queue: cl.CommandQueue,
        array: NDArray[Any],
        wait_for: Sequence[cl.Event] | None,
    ) -> None:
        events = [event.int_ptr for event in wait_for or ()]
        after = (c_void_p * len(events))(*events) if events else None
        check(function(*self._address(queue), True, array.nbytes, 0, array.ctypes.data, len(events), after, None))


def _check_program(program: cl.Program) -> None:
    import pyopencl as cl

    if not isinstance(program, cl.Program):
        raise TypeError(f"the first argument must be a Program, and not a {type(program).__name__}")
    require_layer(program.devices)


def get_global(program: cl.Program, name: str) -> Global:
    """The symbol of a built program that has this name, or a part of one, such as "state.gain" or "grid[2]"."""
    return Global(program, name)


def list_globals(program: cl.Program) -> list[Global]:
    """All the symbols of a built program. A name that several `static` variables share is left out."""
    _check_program(program)
    symbols = ctypes.POINTER(Info)()
    count = c_size_t()
    check(library.symbols_list(program.int_ptr, None, byref(symbols), byref(count)))
    names = [symbols[index].name.decode() for index in range(count.value)]
    return [Global(program, name) for name in names if names.count(name) == 1]
