"""Where each process of a parallel job runs, and what it may use there.

    job = dart_locality.discover(comm)
    threads = job.own_unit.thread_limit
    rows = job.partition(10_000)[job.own_unit.id]

A failure raises Error, with the library's sentence on the cause.
"""
from ._bootstrap import Bootstrap
from ._check import Diagnosis, Finding
from ._domain import Device, Domain, Memory
from ._job import Job, Unit, describe, discover, from_bytes, load, partition, restore_thread
from ._mesh import MeshCost, MeshMap
from ._native import Error, InvalidError, NotFoundError, OutOfMemoryError, version
from ._plan import Plan, plan

__version__ = version()
__all__ = [
    "Bootstrap", "Device", "Diagnosis", "Domain", "Error", "Finding", "InvalidError", "Job",
    "Memory", "MeshCost", "MeshMap", "NotFoundError", "OutOfMemoryError", "Plan", "Unit",
    "describe", "discover", "from_bytes", "load", "partition", "plan", "restore_thread",
]
