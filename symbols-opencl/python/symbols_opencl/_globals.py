"""Handles to a program's symbols."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from ctypes import byref, c_size_t, c_void_p
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._dtypes import element_and_shape
from ._library import Info, Kind, check, library, require_layer

if TYPE_CHECKING:
    import pyopencl as cl

_BOUND_KINDS = (Kind.POINTER, Kind.IMAGE, Kind.SAMPLER, Kind.BUFFER)


class Global:
    """A symbol of a program, or a part of one. Each device has its own value, so each call takes a queue.

    Attributes:
        name: What it was asked for as, such as "state.gain".
        type_name: Its type in the source, such as "float4[16]".
        dtype: The type of its elements, or its own type if it is no array.
        shape: Its array dimensions.
        is_constant: Whether kernels can only read it.
    """

    def __init__(self, program: cl.Program, name: str) -> None:
        if "\0" in name:
            raise ValueError(f"the name {name!r} has a NUL character")
        info = Info()
        check(library.symbols_find(_handle(program), None, name.encode(), byref(info)))
        declared = info.type.contents
        self._program = program
        self._kind = Kind(declared.kind)
        self.name = name
        self.type_name: str = declared.name.decode()
        self.dtype, self.shape = element_and_shape(declared)
        self.is_constant = bool(info.is_constant)

    def __repr__(self) -> str:
        return f"<Global {self.name}: {self.type_name}>"

    def set(self, queue: cl.CommandQueue, value: ArrayLike, wait_for: Sequence[cl.Event] | None = None) -> None:
        """Copies a value to it, and returns when that is done.

        The value must have its shape, or be one element for all of them. A struct is a tuple, or a value of `dtype`.
        An integer that cannot hold its value exactly is an error.
        """
        if self._kind in _BOUND_KINDS:
            raise TypeError(f"`{self.name}` is a `{self.type_name}`; give it an object with bind()")
        array = self._converted(value)
        if array.shape not in ((), self.shape):
            raise ValueError(f"`{self.name}` has the shape {self.shape}, and the value has {array.shape}")
        array = np.ascontiguousarray(np.broadcast_to(array, self.shape))
        self._copy(library.clEnqueueWriteGlobalVariableINTEL, queue, array, wait_for)

    def get(self, queue: cl.CommandQueue, wait_for: Sequence[cl.Event] | None = None) -> Any:
        """Its value, as a new array, or as a NumPy scalar if it is no array."""
        array = np.empty(self.shape, self.dtype)
        self._copy(library.clEnqueueReadGlobalVariableINTEL, queue, array, wait_for)
        return array[()]

    def bind(self, queue: cl.CommandQueue, value: cl.MemoryObjectHolder | cl.Sampler | None) -> None:
        """Gives a pointer its buffer, or an image or a sampler its object, which it keeps alive. `None` takes it away.

        The buffer of a `pyopencl.array.Array` is its `data`.
        """
        import pyopencl as cl

        wanted = cl.Sampler if self._kind == Kind.SAMPLER else cl.MemoryObjectHolder
        if value is not None and not isinstance(value, wanted):
            raise TypeError(f"`{self.name}` is a `{self.type_name}`, and cannot take a {type(value).__name__}")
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

    def _converted(self, value: ArrayLike) -> NDArray[Any]:
        if self.dtype.names is not None:
            return self._as_struct(value)
        given = np.asarray(value)
        is_integer = self.dtype.kind in "iub"
        if given.dtype.kind not in "iubf":
            raise TypeError(f"`{self.name}` is a `{self.type_name}`, and cannot take values of {given.dtype}")
        with np.errstate(invalid="ignore"):
            array = given.astype(self.dtype, copy=False)
        if is_integer and array is not given and not np.array_equal(array, given):
            raise ValueError(f"`{self.name}` is a `{self.type_name}`, which cannot hold the value exactly")
        return array

    def _as_struct(self, value: ArrayLike) -> NDArray[Any]:
        if isinstance(value, np.ndarray | np.generic):
            # NumPy would give each field all of a plain number, and would match fields by position.
            if value.dtype.names != self.dtype.names:
                raise TypeError(f"`{self.name}` has the fields {self.dtype.names}, and the value has {value.dtype}")
        elif not _is_tuples(value):
            raise TypeError(f"`{self.name}` is a `{self.type_name}`; give a tuple for each struct or vector")
        elif self._kind == Kind.VECTOR and isinstance(value, tuple) and self.type_name.endswith("3"):
            value = (*value, 0) if len(value) == 3 else value
        return np.asarray(value, self.dtype)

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


def _is_tuples(value: object) -> bool:
    """Whether it is a tuple or a NumPy struct, or nested lists of those."""
    if isinstance(value, list):
        return all(_is_tuples(element) for element in value)
    return isinstance(value, tuple | np.void | np.ndarray)


def _handle(program: cl.Program) -> int:
    require_layer(program.devices)
    return int(program.int_ptr)


def get_global(program: cl.Program, name: str) -> Global:
    """The symbol of a built program that has this name, or a part of one, such as "state.gain" or "grid[2]"."""
    return Global(program, name)


def list_globals(program: cl.Program) -> list[Global]:
    """All the symbols of a built program. A name that several `static` variables share is left out."""
    symbols = ctypes.POINTER(Info)()
    count = c_size_t()
    check(library.symbols_list(_handle(program), None, byref(symbols), byref(count)))
    names = [symbols[index].name.decode() for index in range(count.value)]
    return [Global(program, name) for name in names if names.count(name) == 1]
