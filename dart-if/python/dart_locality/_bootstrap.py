"""How the processes of a job reach each other: mpi4py, torch.distributed, or any allgather."""
from __future__ import annotations

import ctypes
import sys
from dataclasses import dataclass
from typing import Any, Callable, Sequence

from . import _native


@dataclass(frozen=True)
class Bootstrap:
    """Any other runtime's processes, for discover().

    `allgather` gets this unit's bytes, and returns those of all units in rank order, joined or as
    a list. The optional `broadcast` gets bytes and a root, and returns the root's bytes. If either
    raises, the runtime must make it raise on the other units too.
    """

    rank: int
    num_units: int
    allgather: Callable[[bytes], bytes | Sequence[bytes]]
    broadcast: Callable[[bytes, int], bytes] | None = None


def _of_mpi4py(comm: Any) -> Bootstrap:
    if not comm or comm.Is_inter():
        raise _native.InvalidError("the communicator is null, or an intercommunicator")
    size = comm.Get_size()

    def allgather(mine: bytes) -> bytes:
        received = bytearray(len(mine) * size)
        comm.Allgather(mine, received)
        return bytes(received)

    def broadcast(data: bytes, root: int) -> bytes:
        received = bytearray(data)
        comm.Bcast(received, root)
        return bytes(received)

    return Bootstrap(comm.Get_rank(), size, allgather, broadcast)


def _of_torch(torch: Any, group: Any) -> Bootstrap:
    distributed = torch.distributed
    size = distributed.get_world_size(group)
    # NCCL moves only what is on the current GPU.
    device = "cuda" if distributed.get_backend(group) == "nccl" else "cpu"

    def tensor_of(data: bytes) -> Any:
        return torch.frombuffer(bytearray(data), dtype=torch.uint8).to(device)

    def allgather(mine: bytes) -> bytes:
        received = torch.empty(size, len(mine), dtype=torch.uint8, device=device)
        distributed.all_gather(list(received), tensor_of(mine), group)
        return bytes(received.flatten().tolist())

    def broadcast(data: bytes, root: int) -> bytes:
        received = tensor_of(data)
        is_world = group is distributed.group.WORLD
        source = root if is_world else distributed.get_global_rank(group, root)
        distributed.broadcast(received, source, group)
        return bytes(received.tolist())

    return Bootstrap(distributed.get_rank(group), size, allgather, broadcast)


def bootstrap_of(comm: object) -> Bootstrap:
    """It imports neither mpi4py nor torch: whoever has one of their objects has done that."""
    mpi = sys.modules.get("mpi4py.MPI")
    process_group = getattr(sys.modules.get("torch.distributed"), "ProcessGroup", ())
    if comm is None:
        return Bootstrap(0, 1, lambda mine: mine)
    if isinstance(comm, Bootstrap):
        return comm
    if mpi and isinstance(comm, mpi.Comm):
        if not mpi.Is_initialized() or mpi.Is_finalized():
            raise _native.Error("MPI is not running")
        return _of_mpi4py(comm)
    if isinstance(comm, process_group):
        return _of_torch(sys.modules["torch"], comm)
    raise TypeError("expected an mpi4py communicator, a torch.distributed group, a Bootstrap or "
                    f"None, and got {type(comm).__name__}")


# It gets this unit's bytes, their number, the root or -1 for an allgather, and the output. It sets
# the last argument once it has succeeded, since an interrupted callback returns any value.
_Step = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_void_p,
                         ctypes.POINTER(ctypes.c_bool))


class _Peers(ctypes.Structure):
    _fields_ = [("rank", ctypes.c_int), ("num_units", ctypes.c_int),
                ("has_broadcast", ctypes.c_bool), ("step", _Step)]


def call_collective(name: str, bootstrap: Bootstrap, *arguments: object) -> None:
    """Calls dart_python_NAME. What the allgather raises becomes the cause of the Error."""
    peers = _Peers(_native.int32(bootstrap.rank), _native.int32(bootstrap.num_units),
                   bootstrap.broadcast is not None)
    raised: list[BaseException] = []

    def exchange(mine: bytes, root: int) -> bytes:
        if root >= 0 and bootstrap.broadcast:
            received, size = bytes(bootstrap.broadcast(mine, root)), len(mine)
        else:
            parts = bootstrap.allgather(mine)
            is_joined = isinstance(parts, (bytes, bytearray, memoryview))
            received = b"".join([parts] if is_joined else parts)  # type: ignore
            size = len(mine) * peers.num_units
        if len(received) != size:
            raise ValueError(f"it returned {len(received)} bytes in place of {size}")
        return received

    def step(mine: int, size: int, root: int, output: int, has_succeeded: Any) -> None:
        try:
            received = exchange(ctypes.string_at(mine, size), root)
            ctypes.memmove(output, received, len(received))
            has_succeeded[0] = True
        except BaseException as error:
            raised.append(error)

    peers.step = _Step(step)
    try:
        _native.call("python_" + name, ctypes.byref(peers), *arguments)
    except _native.Error as error:
        if not raised:
            raise
        if not isinstance(raised[0], Exception):
            raise raised[0] from None
        raise _native.Error(f"{error}: {raised[0]}") from raised[0]
