"""Turns what a program gives for a symbol into the device's bytes, and refuses whatever would change on the way.

NumPy alone would cut 1.5 down to an integer, match a struct's fields by position, and give each field all of a plain
number. So a value is taken apart as its type is, and only numbers are left to NumPy.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray


def converted(value: object, dtype: np.dtype[Any], shape: tuple[int, ...], name: str) -> NDArray[Any]:
    """A contiguous array of this type and shape that holds the value. `name` is the symbol's, for errors."""
    if isinstance(value, np.ndarray) and (value.dtype, value.shape) == (dtype, shape):
        return np.asarray(value, order="C")
    array = np.zeros(shape, dtype)
    _assign(array, value, name)
    return array


def _assign(target: NDArray[Any], value: object, name: str) -> None:
    if isinstance(value, np.ndarray | np.generic) and value.dtype == target.dtype:
        _store(target, np.asarray(value), name)
    elif target.dtype.names is None:
        _assign_numbers(target, np.asarray(value), name)
    elif isinstance(value, np.ndarray | np.generic):
        _assign_array(target, np.asarray(value), name)
    elif isinstance(value, list) and target.ndim > 0:
        if len(value) != len(target):
            raise ValueError(f"`{name}` has the shape {target.shape}, and the value has {len(value)} elements")
        for index, element in enumerate(value):
            _assign(target[index, ...], element, f"{name}[{index}]")
    elif isinstance(value, tuple) or (isinstance(value, list) and _lanes(target.dtype)):
        fields = _lanes(target.dtype) or target.dtype.names
        if len(value) not in (len(fields), len(target.dtype.names)):
            raise ValueError(f"`{name}` has the fields {fields}, and the value has {len(value)}")
        for field, member in zip(fields, value, strict=False):
            _assign(target[field], member, f"{name}.{field}")
    else:
        raise TypeError(f"`{name}` takes a tuple for each struct or vector, and not a {type(value).__name__}")


def _store(target: NDArray[Any], given: NDArray[Any], name: str) -> None:
    """Stores an array of the target's shape, or one element for all of them."""
    if given.shape not in ((), target.shape):
        raise ValueError(f"`{name}` has the shape {target.shape}, and the value has {given.shape}")
    target[...] = given


def _assign_numbers(target: NDArray[Any], given: NDArray[Any], name: str) -> None:
    if given.dtype.kind not in "iubf":
        raise TypeError(f"`{name}` has the type {target.dtype}, and cannot take values of {given.dtype}")
    with np.errstate(invalid="ignore"):
        cast = given.astype(target.dtype)
    if target.dtype.kind in "iub" and not np.array_equal(cast, given):
        raise ValueError(f"`{name}` has the type {target.dtype}, which cannot hold the value exactly")
    _store(target, cast, name)


def _assign_array(target: NDArray[Any], given: NDArray[Any], name: str) -> None:
    """Gives structs the fields of the same names, or vectors the numbers along the last axis."""
    lanes = _lanes(target.dtype)
    if given.dtype.names == target.dtype.names:
        for field in target.dtype.names or ():
            _assign(target[field], given[field], f"{name}.{field}")
    elif lanes and given.dtype.names is None and given.shape[-1:] == (len(lanes),):
        for index, lane in enumerate(lanes):
            _assign(target[lane], given[..., index], f"{name}.{lane}")
    else:
        fields = lanes or target.dtype.names
        raise TypeError(f"`{name}` has the fields {fields}, and the value has {given.dtype} in the shape {given.shape}")


def _lanes(dtype: np.dtype[Any]) -> tuple[str, ...]:
    """The fields of a vector's type without its padding. Any other type has none."""
    lanes = tuple(field for field in dtype.names or () if field != "padding0")
    return lanes if lanes == tuple(f"s{index}" for index in range(len(lanes))) else ()
