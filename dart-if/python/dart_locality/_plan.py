"""Launch plans: where a launcher will put each rank."""
from __future__ import annotations

import ctypes
import os
import shlex
from functools import cached_property
from typing import Iterable

from . import _native
from ._check import Diagnosis, diagnose
from ._job import Job


class Plan:
    """A launch that has not happened. No host name is looked up."""

    def __init__(self, handle: _native.Handle) -> None:
        self._handle = _native.require_handle(handle, "plan")

    @cached_property
    def job(self) -> Job:
        """The job that the launch would start. Its units are the ranks, with hosts and CPUs."""
        handle = _native.Handle("job")
        _native.call("plan_job", self._handle, handle.out)
        return Job(handle)

    @property
    def warnings(self) -> list[str]:
        """What the launcher would refuse, or do unexpectedly."""
        lines = _native.ask(ctypes.c_char_p, "plan_warnings", self._handle)
        return _native.decode(lines).splitlines()

    def emit(self, form: str) -> str:
        """The plan in one of the forms of `dart-plan --emit`, such as "rankfile"."""
        return _native.ask_text("plan_emit", self._handle, _native.text(form))

    def suggest(self, form: str = "table") -> str:
        """The splits into ranks and threads that fit its hosts, as "table" or "json"."""
        return _native.ask_text("plan_suggest", self._handle, _native.text(form))

    def check(self, ignore: str | Iterable[str] = ()) -> Diagnosis:
        """What would be wrong with the placement, but for the ids in `ignore`."""
        return diagnose(ignore, "plan_check", self._handle)

    def _repr_svg_(self) -> str:
        return self.job.svg()

    def __repr__(self) -> str:
        return f"<Plan of {_native.ask(ctypes.c_size_t, 'plan_size', self._handle)} ranks>"


def plan(options: str | Iterable[str | int | os.PathLike[str]]) -> Plan:
    """Plans a launch from the options of dart-plan(1), as one line or as a list of words.

        plan("--host a:4,b:4 -n 8 --map-by node")
    """
    words = shlex.split(options) if isinstance(options, str) else options
    handle = _native.Handle("plan")
    _native.call("plan_create",
                 _native.texts(str(word) if isinstance(word, int) else word for word in words),
                 handle.out)
    return Plan(handle)
