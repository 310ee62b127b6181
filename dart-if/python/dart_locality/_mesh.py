"""Placing a Cartesian mesh of ranks on a job."""
from __future__ import annotations

import ctypes
import math
from dataclasses import dataclass
from typing import Any, Sequence

from . import _native


@dataclass(frozen=True)
class MeshCost:
    """Sums over the edges between mesh neighbours, each times its weight."""

    cut: int  #: edges between nodes
    hops: int  #: network links that the edges cross
    switch_cut: int  #: edges between nodes that share no switch
    numa_cut: int  #: edges within a node, between its NUMA domains


@dataclass(frozen=True)
class MeshMap:
    """Which unit takes each position of a mesh."""

    unit_at: tuple[int, ...]  #: by row-major position
    cost: MeshCost
    rank_order: MeshCost  #: the cost of unit i at position i
    lower_bound: int  #: no map has a smaller cut


class _Mesh(ctypes.Structure):
    _fields_ = [("num_dims", ctypes.c_int), ("dims", ctypes.POINTER(ctypes.c_int32)),
                ("periods", ctypes.POINTER(ctypes.c_int32)),
                ("weights", ctypes.POINTER(ctypes.c_int32))]


def _along(dims: Any, name: str, values: Any) -> Any:
    if values is not None and len(values) != len(dims):
        raise _native.InvalidError(f"the mesh has {len(dims)} dimensions, and {len(values)} {name}")
    return values


def _ints_along(dims: Any, name: str, values: Sequence[int] | None) -> Any:
    return _along(dims, name, None if values is None else _native.ints(values))


def map_mesh(job: _native.Handle, num_units: int, dims: Sequence[int],
             periods: Sequence[bool] | None, weights: Sequence[int] | None, effort: str) -> MeshMap:
    sizes = _native.ints(dims)
    mesh = _Mesh(len(sizes), sizes, _ints_along(sizes, "periods", periods),
                 _ints_along(sizes, "weights", weights))
    # A mesh with more positions than units is refused.
    unit_at = (ctypes.c_int * num_units)()
    report = (ctypes.c_int64 * 9)()
    _native.call("mesh_map", job, _native.int32(num_units), None, ctypes.byref(mesh),
                 _native.choice(effort, ["default", "max"]), unit_at, report)
    return MeshMap(tuple(unit_at[:math.prod(sizes)]), MeshCost(*report[:4]), MeshCost(*report[4:8]),
                   report[8])


def create_dims(job: _native.Handle, num_units: int, dims: Sequence[int],
                extents: Sequence[int] | None, periods: Sequence[bool] | None) -> tuple[int, ...]:
    sizes = _native.ints(dims)
    points = None
    if extents is not None:
        numbers = [_native.int64(extent) for extent in extents]
        points = _along(sizes, "extents", (ctypes.c_int64 * len(numbers))(*numbers))
    _native.call("mesh_dims_create", job, _native.int32(num_units), None, _native.int32(len(sizes)),
                 points, _ints_along(sizes, "periods", periods), sizes, None)
    return tuple(sizes)
