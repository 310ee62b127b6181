"""No misuse crashes the interpreter."""
import copy
import gc
import inspect
import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import dart_locality
from dart_locality import Error, InvalidError, NotFoundError


def test_parts_outlive_their_job(pair_file):
    domain = dart_locality.load(pair_file).root.children[1]
    unit = dart_locality.load(pair_file).units[2]
    findings = dart_locality.describe("core:2 pu:1", unit_cpus=["all"] * 2).check()
    copies = copy.copy(domain), copy.deepcopy(domain), copy.deepcopy(unit)
    del domain, unit
    gc.collect()
    assert [part.host for part in copies] == ["small", "small", "big"]
    assert copies[0].parent.svg().startswith("<") and findings[0].id == "unbound"


def test_a_finalizer_may_use_a_job_that_is_being_collected(pair_file):
    outcomes = []

    class User:
        def __del__(self):
            try:
                outcomes.append(self.domain.children[0].host)
            except InvalidError:
                outcomes.append("refused")

    domain = dart_locality.load(pair_file).root
    user = User()
    user.domain, user.cycle = domain, user
    del domain, user
    gc.collect()
    assert outcomes in (["big"], ["refused"])


def test_errors_have_the_librarys_sentence(pair, tmp_path):
    with pytest.raises(NotFoundError, match="missing.json"):
        dart_locality.load(tmp_path / "missing.json")
    with pytest.raises(NotFoundError, match=r"\.7"):
        pair.find(".7")
    with pytest.raises(InvalidError, match="unbond"):
        pair.check(ignore="unbond")
    with pytest.raises(IndexError, match="no unit 4"):
        pair.units[4]
    with pytest.raises(InvalidError, match="NUL"):
        pair.save(f"{tmp_path}/a\0b")
    with pytest.raises(InvalidError, match="32 bits"):
        pair.units[0].shares_memory(1 << 32)
    with pytest.raises(InvalidError, match="2 dimensions, and 1 weights"):
        pair.map_mesh([2, 2], weights=[1])
    with pytest.raises(InvalidError):
        pair.map_mesh([100, 100])
    with pytest.raises(TypeError, match="only a job"):
        pickle.dumps(pair.root)
    with pytest.raises(AttributeError):
        pair.root.num_domains = 9


def test_any_argument_is_an_answer_or_an_exception(pair, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    values = [None, -1, 3, 1 << 31, 1 << 70, float("nan"), "", ".", "\udcff", b"\xff", [], [-1],
              [None], [0, 1 << 30], pair]
    plan = dart_locality.plan(["--host", "a:2", "--topology", "core:2 pu:1"])
    things = dart_locality, pair, pair.root, pair.units[0], plan
    calls = [getattr(thing, name) for thing in things for name in dir(thing) if name[0] != "_"
             and name != "own_unit" and callable(getattr(thing, name))]
    refused = 0
    for call in calls:
        if inspect.isclass(call) and issubclass(call, (Exception, tuple)):
            continue
        for count in range(1, min(len(inspect.signature(call).parameters), 2) + 1):
            for arguments in itertools.product(values, repeat=count):
                try:
                    result = call(*arguments)
                    repr(list(result) if inspect.isgenerator(result) else result)
                except (Error, TypeError, ValueError, OverflowError):
                    refused += 1
    assert refused > 1000


def test_threads_share_a_job(pair):
    def read(_):
        return [unit.domain.host for unit in pair.units], pair.svg()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, range(8))) == [read(0)] * 8
