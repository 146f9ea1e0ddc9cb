"""NumPy's types for those that the source declares."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ._library import Kind, Type

_LETTERS = {Kind.SIGNED: "i", Kind.UNSIGNED: "u", Kind.FLOAT: "f", Kind.POINTER: "u"}


def element_and_shape(declared: Type) -> tuple[np.dtype[Any], tuple[int, ...]]:
    """The type under all array dimensions, and those dimensions."""
    shape = []
    while declared.kind == Kind.ARRAY:
        shape.append(declared.count)
        declared = declared.element.contents
    return _dtype(declared), tuple(shape)


def _dtype(declared: Type) -> np.dtype[Any]:
    kind = Kind(declared.kind)
    if kind in _LETTERS:
        return np.dtype(f"{_LETTERS[kind]}{declared.size}")
    if kind == Kind.BOOL:
        return np.dtype(np.bool_)
    if kind == Kind.ARRAY:
        return np.dtype(element_and_shape(declared))
    if kind == Kind.VECTOR:
        return _vector(declared)
    if kind in (Kind.STRUCT, Kind.UNION):
        fields = list(_fields(declared, 0))
        return np.dtype(
            {
                "names": [name for name, _, _ in fields],
                "formats": [dtype for _, dtype, _ in fields],
                "offsets": [offset_bytes for _, _, offset_bytes in fields],
                "itemsize": declared.size,
            }
        )
    return np.dtype(f"V{declared.size}")


def _vector(declared: Type) -> np.dtype[Any]:
    """PyOpenCL's own type for a vector, so that `cltypes.make_float4` and its relatives give values of it."""
    from pyopencl import cltypes

    lane = _dtype(declared.element.contents)
    padded = np.dtype([(f"s{index}", lane) for index in range(declared.size // lane.itemsize)])
    return np.dtype(getattr(cltypes, declared.name.decode(), padded))


def _fields(declared: Type, start_bytes: int) -> Iterator[tuple[str, np.dtype[Any], int]]:
    """The members of a struct or a union, and those of its anonymous members."""
    for member in declared.members[: declared.count]:
        if member.name:
            yield member.name.decode(), _dtype(member.type.contents), start_bytes + member.offset
        else:
            yield from _fields(member.type.contents, start_bytes + member.offset)
