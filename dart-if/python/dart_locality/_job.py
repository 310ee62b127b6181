"""Jobs and their units."""
from __future__ import annotations

import ctypes
from functools import cached_property
from typing import Any, Iterable, Sequence, overload

from . import _mesh, _native
from ._bootstrap import Bootstrap, bootstrap_of, call_collective
from ._check import Diagnosis, diagnose
from ._domain import Device, Domain, Tree, scope_number

_BIND_POLICIES = ["compact", "spread"]
_THREAD_POLICIES = ["close", "spread"]


class Unit:
    """One process of a job. It keeps its job alive."""

    def __init__(self, job: Job, id: int) -> None:
        if not isinstance(job, Job):
            raise TypeError("a unit comes from a job")
        self._job, self._id = job, id

    def _call(self, name: str, *arguments: object) -> None:
        _native.call(name, self._job._handle, _native.unit_id(self._id), *arguments)

    def _ask(self, kind: Any, name: str, *arguments: object) -> Any:
        return _native.ask(kind, name, self._job._handle, _native.unit_id(self._id), *arguments)

    def _ask_pair(self, name: str, *arguments: object) -> tuple[int, int]:
        first, second = ctypes.c_int(), ctypes.c_int()
        self._call(name, *arguments, ctypes.byref(first), ctypes.byref(second))
        return first.value, second.value

    def _id_of(self, other: Unit | int) -> _native.UnitId:
        return _native.unit_id(other.id if isinstance(other, Unit) else other)

    @property
    def id(self) -> int:
        """Its rank in the job."""
        return self._id

    @property
    def host(self) -> str:
        """The name of its host."""
        return _native.decode(self._ask(ctypes.c_char_p, "python_host"))

    @property
    def thread_limit(self) -> int:
        """How many threads it may run without taking another unit's CPUs."""
        return self._ask_pair("job_unit_thread_limit")[0]

    @property
    def num_cores(self) -> int:
        """The same in whole cores."""
        return self._ask_pair("job_unit_thread_limit")[1]

    @property
    def weight(self) -> float:
        """Its capacity, divided by the job's mean."""
        return float(self._ask(ctypes.c_double, "job_unit_weight"))

    @property
    def cpus(self) -> tuple[int, ...]:
        """The OS numbers of the CPUs in its mask, ascending."""
        count = self._ask(ctypes.c_int, "job_unit_cpus", 0, None)
        cpus = (ctypes.c_int * count)()
        self._ask(ctypes.c_int, "job_unit_cpus", count, cpus)
        return tuple(cpus)

    @property
    def domain(self) -> Domain:
        """Its leaf in the job's tree."""
        tree = self._job._tree
        tag = _native.ask(ctypes.c_char_p, "python_tag", tree.team, _native.unit_id(self._id))
        return Domain(tree, _native.decode(tag))

    @property
    def devices(self) -> tuple[Device, ...]:
        """The GPUs and network cards that it should use."""
        return self.domain.devices

    def local_rank(self, scope: str = "node") -> int:
        """Its rank among the units of its "node", "numa", "package", "cache" or "core"."""
        return self._ask_pair("job_unit_local_rank", scope_number(scope))[0]

    def local_size(self, scope: str = "node") -> int:
        """The number of those units."""
        return self._ask_pair("job_unit_local_rank", scope_number(scope))[1]

    def shares_memory(self, other: Unit | int) -> bool:
        """Whether both are on one host."""
        return bool(self._ask(ctypes.c_bool, "job_units_share_memory", self._id_of(other)))

    def hops(self, other: Unit | int) -> int | None:
        """The network links between their nodes, or None if no path is known."""
        hops = int(self._ask(ctypes.c_int, "job_hops", self._id_of(other)))
        return hops if hops >= 0 else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unit) and (self._job, self._id) == (other._job, other._id)

    def __hash__(self) -> int:
        return hash((self._job, self._id))

    def __repr__(self) -> str:
        return f"<Unit {self._id} on {self.host}>"


class _Units(Sequence[Unit]):
    """Makes each unit when it is asked for, since a job may have a million."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._ids = range(_native.ask(ctypes.c_size_t, "job_size", job._handle))

    def __len__(self) -> int:
        return len(self._ids)

    @overload
    def __getitem__(self, index: int) -> Unit:
        ...

    @overload
    def __getitem__(self, index: slice) -> list[Unit]:
        ...

    def __getitem__(self, index: int | slice) -> Unit | list[Unit]:
        if isinstance(index, slice):
            return [Unit(self._job, id) for id in self._ids[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no unit {index}: the job has {len(self)} units")
        return Unit(self._job, self._ids[index])

    def __repr__(self) -> str:
        return f"<{len(self)} units>"


class Job:
    """What hardware each node has, which CPUs each unit may use, and how the nodes are wired.

    It is read-only, so any thread may use it. In a notebook it shows as its picture.
    """

    def __init__(self, handle: _native.Handle, bootstrap: Bootstrap | None = None) -> None:
        self._handle = _native.require_handle(handle, "discover, load, describe or a plan")
        self._bootstrap = bootstrap

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self._handle, _native.ask(ctypes.c_uint, "python_tree_flags", None))

    @property
    def units(self) -> Sequence[Unit]:
        """Its units, by id."""
        return _Units(self)

    @property
    def own_unit(self) -> Unit:
        """This process. Only a job from discover() or bind_units() has one."""
        return Unit(self, _native.ask(ctypes.c_int32, "job_myid", self._handle))

    @property
    def root(self) -> Domain:
        """The root of its tree, with the levels that DART_TREE_LEVELS asks for."""
        return Domain(self._tree, ".")

    def tree(self, levels: str) -> Domain:
        """The root of a tree with other levels: "network", "cache", both with a comma, or ""."""
        flags = _native.ask(ctypes.c_uint, "python_tree_flags", _native.text(levels))
        return Domain(Tree(self._handle, flags), ".")

    def find(self, tag: str) -> Domain:
        """The domain with a tag such as ".0.1". A miss raises NotFoundError."""
        return self.root.find(tag)

    def weights(self, by: str = "dmhz") -> list[float]:
        """Each unit's capacity, divided by the mean.

        What counts is every hardware thread ("dmhz"), every core once ("cores"), or the threads
        that OMP_NUM_THREADS gives the unit ("threads").
        """
        weights = (ctypes.c_double * len(self.units))()
        _native.call("job_weights", self._handle, _native.choice(by, ["dmhz", "cores", "threads"]),
                     weights)
        return list(weights)

    def partition(self, num_items: int, block_size: int = 1, by: str = "dmhz") -> list[range]:
        """Divides items by the units' weights, into a range for each unit."""
        return partition(num_items, self.weights(by), block_size)

    def check(self, threads: int | None = None, ignore: str | Iterable[str] = ()) -> Diagnosis:
        """What is wrong with the placement, but for the findings with the ids in `ignore`.

        `threads` stands for each unit's OMP_NUM_THREADS.
        """
        return diagnose(ignore, "job_check", self._handle, _native.int32(threads or 0))

    def bind(self, policy: str = "compact") -> Job:
        """The job as bind_units() would leave it. This only plans, and binds nothing."""
        bound = _native.Handle("job")
        _native.call("job_bind", self._handle, _native.choice(policy, _BIND_POLICIES), bound.out)
        return Job(bound)

    def bind_units(self, policy: str = "compact") -> Job:
        """Binds the units to cores of their own, "compact" or "spread", and returns the new job.

        It is collective over the communicator that discover() was given.
        """
        bound = _native.Handle("job")
        # The library refuses a bad policy on all units, so that none is left waiting.
        number = _BIND_POLICIES.index(policy) if policy in _BIND_POLICIES else -1
        call_collective("bind_units", self._bootstrap or bootstrap_of(None), self._handle, number,
                        bound.out)
        return Job(bound, self._bootstrap)

    def bind_thread(self, index: int, count: int, policy: str = "close") -> int:
        """Pins the calling thread, as number `index` of `count`, and returns its CPU.

        The policy is "close" for threads that share data, or "spread" for memory-bound ones.
        """
        return int(_native.ask(ctypes.c_int, "job_bind_thread", self._handle, _native.int32(index),
                               _native.int32(count), _native.choice(policy, _THREAD_POLICIES)))

    def map_mesh(self, dims: Sequence[int], periods: Sequence[bool] | None = None,
                 weights: Sequence[int] | None = None, effort: str = "default") -> _mesh.MeshMap:
        """Places the units on a Cartesian mesh, so that neighbours are close.

        `weights` are the costs of an edge along each dimension. The effort "max" takes seconds.
        """
        return _mesh.map_mesh(self._handle, len(self.units), dims, periods, weights, effort)

    def create_dims(self, dims: Sequence[int], extents: Sequence[int] | None = None,
                    periods: Sequence[bool] | None = None) -> tuple[int, ...]:
        """Fills in the zeros of `dims` with the shape that sends the least halo between nodes.

        `extents` is the size of the domain in grid points, by default a cube.
        """
        return _mesh.create_dims(self._handle, len(self.units), dims, extents, periods)

    def save(self, path: _native.Path) -> None:
        """Writes a job file. A failure leaves an existing file unchanged."""
        _native.call("job_save", self._handle, _native.text(path))

    def to_bytes(self) -> bytes:
        """The contents of its job file."""
        data = ctypes.c_void_p()
        size = _native.ask(ctypes.c_size_t, "job_to_bytes", self._handle, ctypes.byref(data))
        return _native.take(data, size)

    def svg(self) -> str:
        """Its picture, as `dart-domain-dump --svg` draws it."""
        return self.root.svg()

    def html(self) -> str:
        """The page of `dart-domain-dump --html`."""
        return self._tree.picture(".", is_page=True)

    def _repr_svg_(self) -> str:
        return self.svg()

    def __reduce__(self) -> tuple[Any, ...]:
        return from_bytes, (self.to_bytes(),)

    def __copy__(self) -> Job:
        return self

    def __deepcopy__(self, memo: Any) -> Job:
        return self

    def __repr__(self) -> str:
        return f"<Job of {len(self.units)} units>"


def discover(comm: object = None) -> Job:
    """Finds the running job. It is collective, and fails on all units or on none.

    `comm` is an mpi4py communicator, a torch.distributed group, a Bootstrap, or None for this
    process alone. Rank r is unit r.
    """
    bootstrap, handle = bootstrap_of(comm), _native.Handle("job")
    call_collective("discover", bootstrap, handle.out)
    return Job(handle, bootstrap)


def load(path: _native.Path) -> Job:
    """Reads a job file."""
    handle = _native.Handle("job")
    _native.call("job_load", _native.text(path), handle.out)
    return Job(handle)


def from_bytes(data: bytes) -> Job:
    """Reads the contents of a job file."""
    contents, handle = memoryview(data).tobytes(), _native.Handle("job")
    _native.call("job_from_bytes", contents, ctypes.c_size_t(len(contents)), handle.out)
    return Job(handle)


def describe(topology: _native.Path | None = None, num_nodes: int = 1,
             unit_cpus: Iterable[str | Iterable[int]] = ("all",), mhz: int | None = None) -> Job:
    """Describes `num_nodes` copies of a node.

    `topology` is an hwloc XML file or synthetic string, or None for this machine. Each node has a
    unit for each of `unit_cpus`: a list such as "0-3,8", "all", or the CPUs' numbers. `mhz`
    replaces the base clocks.
    """
    masks = [cpus if isinstance(cpus, str) else ",".join(map(str, cpus))
             for cpus in ([unit_cpus] if isinstance(unit_cpus, str) else unit_cpus)]
    handle = _native.Handle("job")
    _native.call("job_describe", None if topology is None else _native.text(topology),
                 _native.int32(num_nodes), _native.int32(len(masks)), _native.texts(masks),
                 _native.int32(mhz or 0), handle.out)
    return Job(handle)


def partition(num_items: int, weights: Iterable[float], block_size: int = 1) -> list[range]:
    """Divides items into a range for each weight. Equal arguments give equal results everywhere.

    Each length is a multiple of `block_size`, except the last that is not 0.
    """
    shares = list(weights)
    counts, offsets = (ctypes.c_int64 * len(shares))(), (ctypes.c_int64 * len(shares))()
    _native.call("partition", _native.int64(num_items), _native.int64(block_size),
                 _native.int32(len(shares)), (ctypes.c_double * len(shares))(*shares), counts,
                 offsets)
    return [range(offset, offset + count) for offset, count in zip(offsets, counts)]


def restore_thread() -> None:
    """Undoes Job.bind_thread() for the calling thread."""
    _native.call("restore_thread")
