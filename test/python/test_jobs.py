"""Jobs that are loaded, described or planned, against known figures and against the programs."""
import inspect
import json
import pickle
import re
import sys
from pathlib import Path

import pytest

import dart_locality
from dart_locality import InvalidError, NotFoundError

NODE = "pack:2 numa:1 l3:2 core:2 pu:2"


def test_units(pair):
    unit = pair.units[2]
    assert (unit.id, unit.host, unit.cpus) == (2, "big", (4, 5, 6, 7))
    assert (unit.thread_limit, unit.num_cores, unit.weight) == (4, 2, 1.5)
    assert (unit.local_rank(), unit.local_size(), unit.local_size("numa")) == (1, 2, 1)
    assert unit.shares_memory(0) and not unit.shares_memory(pair.units[1])
    assert unit.hops(0) == 0
    assert [(each.kind, each.index) for each in unit.devices] == [("gpu", 1), ("fabric", None)]
    assert unit.domain == pair.find(".0.0.1.0") and unit.domain.unit_ids == (2,)
    assert pair.units[-1] == pair.units[3] and [u.id for u in pair.units[::2]] == [0, 2]
    assert [u.host for u in pair.units] == ["big", "small"] * 2


def test_domains_have_the_fields_of_the_dump(pair, pair_file, run):
    dump = json.loads(run("dart-domain-dump", "--job", pair_file, "--json"))["root"]
    assert pair.root.to_dict() == dump
    for domain in pair.root.walk():
        for key, value in domain.to_dict().items():
            found = getattr(domain, key)
            assert isinstance(found, tuple) or found == value
    node = pair.root.children[1]
    assert node.parent == pair.root and pair.root.parent is None
    assert (node.host, node.cpus, node.memories[0].bytes) == ("small", (0, 1, 2, 3), 1 << 30)
    assert [numa.domain_tag for numa in pair.root.walk("numa")] == [".0.0.0", ".0.0.1", ".1.0.0"]
    with pytest.raises(NotFoundError, match="under .1"):
        node.find(".0.0")


def test_levels(monkeypatch):
    job = dart_locality.describe(NODE, unit_cpus=["0-3", range(4, 8)])
    assert len(list(job.tree("cache").walk("cache"))) == 4
    assert not list(job.root.walk("cache"))
    monkeypatch.setenv("DART_TREE_LEVELS", "cache")
    assert dart_locality.describe(NODE, unit_cpus="0-3").units[0].domain.parent.scope == "cache"


def test_a_job_without_units_has_a_tree():
    job = dart_locality.describe(NODE, num_nodes=2, unit_cpus=[])
    assert len(job.units) == 0 and job.root.num_cores == 16 and job.weights() == []


def test_partition(pair):
    assert pair.partition(10_000) == [range(0, 3750), range(3750, 5000), range(5000, 8750),
                                      range(8750, 10_000)]
    assert [len(part) for part in pair.partition(10_000, by="cores")] == [3000, 2000, 3000, 2000]
    assert [len(part) % 64 for part in pair.partition(10_000, block_size=64)] == [0, 0, 0, 16]
    assert dart_locality.partition(1 << 40, [1, 3])[1] == range(1 << 38, 1 << 40)


def test_check_and_bind():
    job = dart_locality.describe(NODE, unit_cpus=["all"] * 4)
    findings = job.check()
    assert (findings[0].id, findings[0].severity) == ("unbound", "fault")
    assert findings[0].unit_ids == (0, 1, 2, 3) and "--bind-to" in findings[0].fix["openmpi"]
    assert findings.faults and "unbound" in str(findings)
    assert "unbound" not in [finding.id for finding in job.check(ignore=["unbound"])]
    bound = job.bind("spread")
    assert [unit.cpus[0] for unit in bound.units] == [0, 8, 4, 12]
    assert not bound.check(threads=4)
    assert bound.check(threads=5).faults


def test_saving(pair, tmp_path):
    path = tmp_path / "jöb one.json"
    pair.save(path)
    assert path.read_bytes() == pair.to_bytes() == dart_locality.load(str(path)).to_bytes()
    as_windows_saves_it = pair.to_bytes().decode().replace("\n", "\r\n").encode("utf-16")
    assert dart_locality.from_bytes(as_windows_saves_it).to_bytes() == pair.to_bytes()
    assert pickle.loads(pickle.dumps(pair.units[2])).cpus == (4, 5, 6, 7)


def test_pictures_are_the_dumps(pair, pair_file, run):
    dump = ["dart-domain-dump", "--job", pair_file]
    assert pair._repr_svg_() == run(*dump, "--svg")
    assert pair.find(".1")._repr_svg_() == run(*dump, "--svg", "--tag", ".1")
    assert pair.html() == run(*dump, "--html")


def test_plans(run):
    words = ["--host", "a:2,b:2", "--topology", NODE, "-n", 4, "--map-by", "node"]
    plan = dart_locality.plan(words)
    assert [unit.host for unit in plan.job.units] == ["a", "b", "a", "b"]
    assert plan.emit("rankfile") == run("dart-plan", *words, "--emit", "rankfile")
    assert json.loads(plan.suggest("json")) and plan.warnings == []
    unbound = dart_locality.plan(f"--host a:4 --topology '{NODE}' -n 4 --bind-to none")
    assert unbound.check()[0].id == "unbound"
    with pytest.raises(InvalidError, match="--frobnicate"):
        dart_locality.plan("--frobnicate")


def test_meshes():
    job = dart_locality.describe("core:4 pu:1", num_nodes=4, unit_cpus="0 1 2 3".split())
    mapped = job.map_mesh([4, 4])
    assert sorted(mapped.unit_at) == list(range(16))
    assert (mapped.cost.cut, mapped.rank_order.cut, mapped.lower_bound) == (8, 12, 8)
    assert job.map_mesh([4, 4], weights=[100, 1], periods=[False, False]).cost.cut == 12
    assert job.create_dims([0, 2]) == (8, 2)
    assert job.create_dims([0, 0], extents=[1, 4096]) == (1, 16)


def test_everything_public_has_a_docstring():
    for name in dart_locality.__all__:
        thing = getattr(dart_locality, name)
        members = vars(thing).items() if inspect.isclass(thing) else ()
        assert thing.__doc__, name
        for member, value in members:
            assert member.startswith("_") or value is None or value.__doc__, f"{name}.{member}"


def test_the_manual(monkeypatch, tmp_path, run):
    source = Path(__file__).resolve().parents[2]
    page = (source / "doc/python.md").read_text()
    (tmp_path / "doc").symlink_to(source / "doc")
    (tmp_path / "page.txt").write_text("\n".join(re.findall(r"```pycon\n(.*?)```", page, re.S)))
    monkeypatch.chdir(tmp_path)
    assert " passed and 0 failed" in run(sys.executable, "-m", "doctest", "-v", "page.txt")
    for name in dart_locality.__all__:
        assert name in page
