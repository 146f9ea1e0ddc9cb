"""Loads the layer's library, declares its functions as `symbols_opencl.h` does, and switches it on."""

from __future__ import annotations

import ctypes
import enum
import os
import sys
from collections.abc import Iterable
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyopencl as cl

PATH = str(next(Path(__file__).parent.glob("_layer.*so")))


class SymbolError(RuntimeError):
    """A call on a symbol has failed. `code` is OpenCL's error code."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[1])


class LayerInactiveError(RuntimeError):
    """The process's calls to OpenCL do not pass through the layer."""


class Kind(enum.IntEnum):
    SIGNED = 0
    UNSIGNED = 1
    FLOAT = 2
    BOOL = 3
    VECTOR = 4
    ARRAY = 5
    STRUCT = 6
    UNION = 7
    POINTER = 8
    IMAGE = 9
    SAMPLER = 10
    BUFFER = 11
    OPAQUE = 12


class Type(ctypes.Structure):
    pass


class Member(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("offset", c_size_t), ("type", POINTER(Type)))


Type._fields_ = (
    ("kind", c_int),
    ("name", c_char_p),
    ("size", c_size_t),
    ("count", c_size_t),
    ("element", POINTER(Type)),
    ("members", POINTER(Member)),
)


class Info(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("type", POINTER(Type)), ("offset", c_size_t), ("is_constant", c_uint))


library = ctypes.CDLL(PATH)
_COPY = (c_void_p, c_void_p, c_char_p, c_uint, c_size_t, c_size_t, c_void_p, c_uint, c_void_p, c_void_p)
library.clEnqueueWriteGlobalVariableINTEL.argtypes = _COPY
library.clEnqueueReadGlobalVariableINTEL.argtypes = _COPY
library.symbols_bind.argtypes = (c_void_p, c_void_p, c_char_p, c_size_t, c_void_p)
library.symbols_get_memory.argtypes = (c_void_p, c_void_p, c_char_p, c_void_p, c_void_p, c_void_p)
library.symbols_list.argtypes = (c_void_p, c_void_p, c_void_p, c_void_p)
library.symbols_find.argtypes = (c_void_p, c_void_p, c_char_p, c_void_p)
library.symbols_last_error.restype = c_char_p


def check(code: int) -> None:
    if code != 0:
        raise SymbolError(code, library.symbols_last_error().decode(errors="replace"))


def require_layer(devices: Iterable[cl.Device]) -> None:
    """Raises an error if there are devices and none of them is seen through the layer."""
    versions = [device.driver_version for device in devices]
    if versions and not any("(symbols " in version for version in versions):
        raise LayerInactiveError(
            "the layer was switched on too late: import symbols_opencl before the first call to OpenCL, such as "
            "pyopencl.get_platforms(). If it is imported first already, PyOpenCL's OpenCL loader has no layers, "
            f"so run Python with LD_PRELOAD={PATH}"
        )


def switch_on() -> None:
    """Names the layer to the loader, which reads its list once, in the first call to OpenCL."""
    layers = [layer for layer in os.environ.get("OPENCL_LAYERS", "").split(os.pathsep) if layer]
    # A second copy of the library would translate the programs, and this one would know nothing of them.
    layers = [layer for layer in layers if layer != PATH and Path(layer).name != "libsymbols_opencl.so"]
    os.environ["OPENCL_LAYERS"] = os.pathsep.join([*layers, PATH])
    if "pyopencl" not in sys.modules:
        return

    # Without the layer the next build would fail on `__device__`, with no word of why.
    import pyopencl as cl

    try:
        devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    except cl.Error:
        return
    require_layer(devices)
