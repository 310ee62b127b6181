"""What is wrong with a job's placement."""
from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, Iterable, Mapping, Tuple

from . import _native
from ._domain import expand


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong, and how to mend it."""

    id: str  #: stable, such as "unbound" or "idle-cores"
    severity: str  #: "fault", or "note" for what a careful user could have meant
    units: str  #: those concerned, folded, such as "0-3,8"
    hosts: str  #: folded too, such as "n[01-04]"
    harm: str
    advice: str
    fix: Mapping[str, str]  #: a launcher's flags, under "openmpi", "hydra" and "slurm"

    @property
    def unit_ids(self) -> tuple[int, ...]:
        """The units concerned, ascending."""
        return expand(self.units)


class Diagnosis(Tuple[Finding, ...]):
    """A tuple of findings, the gravest first. As a string it is the programs' report."""

    _report = ""

    @property
    def faults(self) -> tuple[Finding, ...]:
        """The findings that are no mere notes: none for a sound placement."""
        return tuple(finding for finding in self if finding.severity == "fault")

    def __str__(self) -> str:
        return self._report


def _finding(values: dict[str, Any]) -> Finding:
    return Finding(*(values[key] for key in "id severity units hosts harm advice fix".split()))


def diagnose(ignore: str | Iterable[str], name: str, *arguments: object) -> Diagnosis:
    """Copies the diagnosis that dart_NAME makes."""
    handle = _native.Handle("diagnosis")
    _native.call(name, *arguments, handle.out)
    ids = ignore if isinstance(ignore, str) else ",".join(ignore)
    _native.call("diagnosis_ignore", handle, _native.text(ids))
    diagnosis = Diagnosis(map(_finding, json.loads(_native.ask_text("diagnosis_json", handle))))
    diagnosis._report = _native.ask_text("diagnosis_report", handle)
    return diagnosis
