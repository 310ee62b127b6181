"""The locality tree. A domain is its tree and its tag, so none can point at freed memory."""
from __future__ import annotations

import ctypes
import json
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Generic, Iterator, TypeVar

from . import _native

T = TypeVar("T")


@dataclass(frozen=True)
class Device:
    """A GPU or a network card. What is unknown is None."""

    kind: str  #: "gpu", "fabric" or "ethernet"
    vendor: str | None
    index: int | None  #: of a GPU, among its vendor's
    part: int | None  #: of a GPU that is divided
    name: str | None
    pci_address: str | None
    numa_id: int | None
    is_usable: bool


@dataclass(frozen=True)
class Memory:
    """One NUMA node. What is unknown is None."""

    kind: str  #: "dram", "hbm", "nvm", "gpu" or "cxl"
    bytes: int | None
    os_index: int | None
    mbps: int | None
    card: int | None  #: N if it is on the many-core card micN


def _record(kind: Any, values: dict[str, Any]) -> Any:
    return kind(*(values.get(field.name) for field in fields(kind)))


def expand(folded: str) -> tuple[int, ...]:
    """The numbers of a list such as "0-3,8-14:2"."""
    numbers: list[int] = []
    for item in filter(None, folded.split(",")):
        span, _, stride = item.partition(":")
        first, _, last = span.partition("-")
        numbers += range(int(first), int(last or first) + 1, int(stride or 1))
    return tuple(numbers)


class Tree:
    """The tree of all of a job's units, which the library builds at the first lookup."""

    def __init__(self, job: _native.Handle, flags: int) -> None:
        self.job, self.flags = job, _native.int32(flags)
        self.team = _native.Handle("job_team")
        _native.call("python_tree", job, self.flags, self.team.out)

    def picture(self, tag: str, is_page: bool) -> str:
        return _native.ask_text("python_picture", self.job, self.flags, _native.text(tag),
                                ctypes.c_bool(is_page))


class _Field(Generic[T]):
    """The value under the attribute's name in the domain's JSON."""

    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, domain: Domain, owner: type | None = None) -> T:
        value: T = self if domain is None else domain._fields.get(self._name)  # type: ignore
        return value

    def __set__(self, domain: Domain, value: T) -> None:
        raise AttributeError("a domain is read-only")


class Domain:
    """A piece of hardware with the units on it. It is read-only, and keeps its tree alive.

    Its attributes are the fields of `dart-domain-dump --json`. What is unknown is None.
    """

    scope: _Field[str] = _Field('Such as "global", "node", "numa" or "unit".')
    level: _Field[int] = _Field("Its depth in the tree.")
    relative_index: _Field[int] = _Field("Among its parent's children.")
    global_index: _Field[int] = _Field("Among the domains of its scope.")
    host: _Field[str] = _Field("The name of its host, or of its switch or job.")
    node_id: _Field[int | None] = _Field("The number of its node, if it has just one.")
    num_nodes: _Field[int] = _Field("Its nodes.")
    num_numa: _Field[int | None] = _Field("Its NUMA nodes.")
    num_units: _Field[int] = _Field("Its units.")
    num_domains: _Field[int] = _Field("Its children.")
    thread_limit: _Field[int | None] = _Field("On a leaf, how many threads its unit may run.")
    num_cores: _Field[int | None] = _Field("Its cores; on a leaf, the unit's share.")
    num_threads: _Field[int | None] = _Field("The threads to run on each core.")
    min_threads: _Field[int | None] = _Field("The fewest CPUs in one core.")
    max_threads: _Field[int | None] = _Field("The most CPUs in one core.")
    min_cpu_mhz: _Field[int | None] = _Field("The lowest base clock.")
    max_cpu_mhz: _Field[int | None] = _Field("The highest top clock.")
    mhz_source: _Field[str | None] = _Field("Where the clocks come from.")
    dmhz: _Field[float | None] = _Field("The sum of its CPUs' base clocks.")
    weight: _Field[float | None] = _Field("On a leaf, its unit's capacity over the job's mean.")
    memory_bytes: _Field[int | None] = _Field("The size of its memories.")
    is_symmetric: _Field[bool] = _Field("Whether its children are alike.")
    is_homogeneous: _Field[bool] = _Field("Whether its cores are alike.")
    shares_memory: _Field[bool] = _Field("Whether it lies within one node.")

    def __init__(self, tree: Tree, tag: str) -> None:
        if not isinstance(tree, Tree):
            raise TypeError("a domain comes from a job")
        self._tree, self._tag = tree, tag

    @cached_property
    def _fields(self) -> dict[str, Any]:
        dump = _native.ask_text("python_domain", self._tree.team, _native.text(self._tag))
        values: dict[str, Any] = json.loads(dump)["root"]
        return values

    @property
    def domain_tag(self) -> str:
        """Its path from the root, such as ".0.1"."""
        return self._tag

    @property
    def unit_ids(self) -> tuple[int, ...]:
        """Its units, ascending."""
        return tuple(self._fields["unit_ids"])

    @property
    def cpus(self) -> tuple[int, ...]:
        """The OS numbers of its CPUs. Like the next two, it is empty above a node."""
        return expand(self._fields.get("cpus", ""))

    @property
    def memories(self) -> tuple[Memory, ...]:
        """The NUMA nodes that are local to it."""
        return tuple(_record(Memory, memory) for memory in self._fields.get("memories", ()))

    @property
    def devices(self) -> tuple[Device, ...]:
        """Its GPUs and network cards; on a leaf, those that its unit should use."""
        return tuple(_record(Device, device) for device in self._fields.get("devices", ()))

    @property
    def has_unknown_gpus(self) -> bool:
        """Whether it is a unit that cannot tell which GPUs it has."""
        return "has_unknown_gpus" in self._fields

    @property
    def aliases(self) -> tuple[Domain, ...]:
        """The tree's other domains for this hardware."""
        return tuple(Domain(self._tree, tag) for tag in self._fields["aliases"])

    @property
    def children(self) -> tuple[Domain, ...]:
        """The domains just below it."""
        stem = self._tag.rstrip(".")
        return tuple(Domain(self._tree, f"{stem}.{index}") for index in range(self.num_domains))

    @property
    def parent(self) -> Domain | None:
        """The domain just above it, or None for the root."""
        return None if self._tag == "." else Domain(self._tree, self._tag.rpartition(".")[0] or ".")

    def find(self, tag: str) -> Domain:
        """The domain with that tag, at or below this one. A miss raises NotFoundError."""
        found = Domain(self._tree, Domain(self._tree, tag)._fields["domain_tag"])
        if not f"{found._tag}.".startswith(self._tag.rstrip(".") + "."):
            raise _native.NotFoundError(f"there is no domain {tag} under {self._tag}")
        return found

    def walk(self, scope: str | None = None) -> Iterator[Domain]:
        """This domain and all below it, in pre-order, or just those of a scope."""
        if scope is None or scope_number(scope).value == scope_number(self.scope).value:
            yield self
        for child in self.children:
            yield from child.walk(scope)

    def to_dict(self) -> dict[str, Any]:
        """It and all below it, as `dart-domain-dump --json` writes them."""
        own: dict[str, Any] = json.loads(json.dumps(self._fields))
        return {**own, "children": [child.to_dict() for child in self.children]}

    def svg(self) -> str:
        """Its picture, as `dart-domain-dump --svg` draws it."""
        return self._tree.picture(self._tag, is_page=False)

    def _repr_svg_(self) -> str:
        return self.svg()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Domain) and (self._tree, self._tag) == (other._tree, other._tag)

    def __hash__(self) -> int:
        return hash((self._tree, self._tag))

    def __repr__(self) -> str:
        return f"<Domain {self._tag} {self.scope}, {self.num_units} units>"


def scope_number(name: str) -> ctypes.c_int32:
    """The dart_locality_scope_t of a name such as "numa"."""
    return _native.int32(_native.ask(ctypes.c_int, "python_scope", _native.text(name)))
