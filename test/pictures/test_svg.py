"""dart-domain-dump --svg, checked against --json."""

import itertools
import os
import re
import unittest
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import jobs
from jobs import dump, expand


def parse(svg):
    return ElementTree.fromstring(svg.replace(' xmlns="http://www.w3.org/2000/svg"', "", 1))


def draw(*options):
    return parse(dump("--svg", *options))


def words(element):
    return "".join(element.itertext())


def lines(box):
    return [words(line) for line in box.findall("text")]


def is_core(group):
    return group.get("class", "").startswith("core ")


def cores(box):
    return [group for group in box.iter("g") if is_core(group)]


def cpus_of(core):
    return expand(core.findtext("title").split()[1])


def boxes(box, style):
    """The legend has samples of the same shapes, but not in groups of their own."""
    outlines = (
        (group, group.find("*[@class]")) for group in box.iter("g") if group.get("class") is None
    )
    return [
        group
        for group, outline in outlines
        if group.find("text") is not None and outline.get("class").split()[0] == style
    ]


def chips_by_tag(picture, style):
    chips = set(boxes(picture, style))
    found = {
        tag_of(box): [lines(chip)[0] for chip in box if chip in chips] for box in picture.iter("g")
    }
    return {tag: labels for tag, labels in found.items() if labels}


def tag_of(box):
    return box.findtext("text/tspan[@class='tag']")


def edges(group):
    """Left, top, right and bottom. A split core has several rectangles, and a network card none."""
    if group.find("rect") is None:
        x, y, width, tip, upper, _, lower, _ = map(
            int, re.findall(r"\d+", group.find("path").get("d"))
        )
        return x, y, x + width + tip, y + upper + lower
    rects = [
        [int(rect.get(key)) for key in ("x", "y", "width", "height")]
        for rect in group.findall("rect")
    ]
    if not is_core(group):
        rects = rects[:1]
    return (
        min(x for x, _, _, _ in rects),
        min(y for _, y, _, _ in rects),
        max(x + width for x, _, width, _ in rects),
        max(y + height for _, y, _, height in rects),
    )


class PictureTest(unittest.TestCase):
    def check_nesting(self, box, outer):
        inner = [edges(group) for group in box.findall("g")]
        for left, top, right, bottom in inner:
            self.assertTrue(
                outer[0] < left < right < outer[2] and outer[1] < top < bottom < outer[3]
            )
        for a, b in itertools.combinations(inner, 2):
            self.assertTrue(a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1], (a, b))
        for group, frame in zip(box.findall("g"), inner):
            self.check_nesting(group, frame)

    def check_geometry(self, picture):
        self.check_nesting(
            picture.find("g"), (0, 0, int(picture.get("width")), int(picture.get("height")))
        )

    def check_cores(self, box, floor):
        masks = {leaf["unit_ids"][0]: set(expand(leaf["cpus"])) for leaf in floor["children"]}
        drawn = sorted(cpu for core in cores(box) for cpu in cpus_of(core))
        self.assertEqual(drawn, expand(floor["cpus"]))
        self.assertEqual(len(cores(box)), floor["num_cores"])
        for core in cores(box):
            users = [[unit for unit in masks if cpu in masks[unit]] for cpu in cpus_of(core)]
            load = max(map(len, users))
            units = [str(unit) for some in users for unit in some]
            if load != 1:
                expected = ("core shared", [f"×{load}"]) if load else ("core idle", ["idle"])
            else:
                expected = (
                    ("core split", units) if len(set(units)) > 1 else ("core owned", units[:1])
                )
            self.assertEqual((core.get("class"), lines(core)), expected)

    def check_domain(self, box, domain, has_all_units):
        below = [child for child in domain["children"] if child["scope"] != "unit"]
        inner = [group for group in box.findall("g") if tag_of(group)]
        self.assertEqual(
            [tag_of(group) for group in inner], [child["domain_tag"] for child in below]
        )
        for group, child in zip(inner, below):
            self.check_domain(group, child, has_all_units)
        if has_all_units and not below:
            self.check_cores(box, domain)
        if has_all_units and domain["scope"] == "node":
            self.assertEqual(box.findtext("text/tspan[@class='title host']"), domain["host"])
            self.assertEqual(len(boxes(box, "memory")), len(domain["memories"]))
            self.assertEqual(len(boxes(box, "gpu") + boxes(box, "nic")), len(domain["devices"]))

    def check_view(self, options, has_all_units):
        with self.subTest(options=options):
            picture = draw("--all", *options)
            tops = jobs.tops_of(options)
            self.assertEqual(len(picture.findall("g[1]/g")), len(tops))
            for box, top in zip(picture.findall("g[1]/g"), tops):
                self.check_domain(box, top, has_all_units)
            self.check_geometry(picture)
            self.check_geometry(draw(*options))

    def test_each_domain_and_core_is_drawn_in_its_place(self):
        for options in jobs.WHOLE_VIEWS:
            self.check_view(options, True)

    def test_edits_and_splits_are_drawn(self):
        for options in jobs.PARTIAL_VIEWS:
            self.check_view(options, False)

    def test_real_machines(self):
        machines = sorted(Path(os.environ.get("DART_TEST_SHARED", ""), "machines").glob("*.xml"))
        if not machines:
            self.skipTest("the shared data is missing")
        for machine in machines:
            source = ["--topology", str(machine)]
            cpus = expand(jobs.tops_of(source)[0]["children"][0]["children"][0]["cpus"])
            units = [f"--unit={cpu}" for cpu in cpus[::3]]
            self.check_view(source + units + ["--levels", "cache"], True)
            self.check_view(source + ["--unit=all", "--unit=all"], True)

    def test_a_core_of_a_removed_unit_is_not_idle(self):
        picture = draw(*jobs.MIXED, "--exclude", ".0.0.0.1", "--tag", ".0.0.0")
        self.assertEqual(
            [core.get("class") for core in cores(picture)],
            ["core owned"] * 2 + ["core elsewhere"] * 2,
        )

    def test_marks_tell_used_cpus_from_idle_ones(self):
        picture = draw("--topology", "core:1 pu:4", "--unit", "0,2")
        marks = [rect.get("class") for rect in cores(picture)[0].findall("rect")[1:]]
        self.assertEqual(marks, ["on", "off", "on", "off"])

    def test_neighbours_differ_in_colour_in_any_order(self):
        units = [str(cpu) for cpu in (0, 2, 3, 4, 5, 6, 1, 7)]
        picture = draw("--topology", "core:8 pu:1", *(f"--unit={cpu}" for cpu in units))
        colours = [core.find("rect").get("class") for core in cores(picture)]
        self.assertTrue(all(a != b for a, b in zip(colours, colours[1:])), colours)

    def test_a_merged_domain_shows_the_borders_within_it(self):
        for tag, titles in ((".3", ["NUMA 0", "NUMA 1"]), (".6", ["Fast cores", "Slower cores"])):
            zones = boxes(draw(*jobs.MIXED, "--tag", tag), "zone")
            self.assertEqual([zone.findtext("text/tspan") for zone in zones], titles)

    def test_a_memory_is_in_the_box_of_its_cpus(self):
        picture = draw(*jobs.MIXED, "--tag", ".7")
        self.assertEqual(
            chips_by_tag(picture, "memory"),
            {
                ".7.0": ["NVM 64 GiB"],
                ".7.0.0": ["DRAM 8 GiB", "HBM 1 GiB"],
                ".7.0.1": ["DRAM 8 GiB"],
            },
        )

    def test_a_device_is_by_its_cpus_and_names_its_units(self):
        picture = draw(*jobs.GPUS)
        self.assertEqual(
            chips_by_tag(picture, "gpu"),
            {".0.0.0": ["GPU 1 · unit 0", "GPU · not usable"], ".0.0.1": ["GPU 0 · units 1-2"]},
        )
        self.assertEqual(
            chips_by_tag(picture, "nic"), {".0.0": ["<script> · units 0-2"], ".0.0.0": ["eth0"]}
        )
        colour = cores(picture)[0].find("rect").get("class")
        self.assertEqual(
            [chip.find("rect").get("class") for chip in boxes(picture, "gpu")],
            [f"gpu {colour}", "gpu", "gpu"],
        )

    def test_depth_stops_the_boxes(self):
        for depth, counts in enumerate([(0, 0, 0), (1, 0, 0), (1, 0, 0), (1, 2, 0), (1, 2, 8)]):
            picture = draw(*jobs.cluster(3, "block"), "--depth", str(depth))
            found = (boxes(picture, "node"), boxes(picture, "numa"), cores(picture))
            self.assertEqual(tuple(map(len, found)), counts)

    def test_the_legend_has_just_what_is_drawn(self):
        def legend(*options):
            return lines(draw(*options).find("g[@class='legend']"))

        self.assertEqual(
            legend("--topology", "core:2 pu:1", "--unit", "0"),
            ["core, and its unit", "core with no unit", "memory"],
        )
        self.assertIn("2 units share a CPU", legend(*jobs.MIXED))


def headings(*options):
    return [lines(node)[0] for node in boxes(draw(*options), "node")]


class FoldTest(unittest.TestCase):
    def test_identical_nodes_fold_in_any_rank_order(self):
        for order in ("block", "cyclic", "shuffled"):
            self.assertEqual(
                headings(*jobs.cluster(4000, order)), ["4,000 identical nodes n[0001-4000]"]
            )

    def test_nodes_fold_across_one_that_differs(self):
        source = jobs.job(
            {"hosts": "a[1-2]", "units": 2}, {"hosts": "b", "units": 4}, {"hosts": "a3", "units": 2}
        )
        self.assertEqual(
            headings(*source), ["3 identical nodes a[1-3]", "b .2 · 8 cores · 64 GiB · units 4-7"]
        )

    def test_memory_sizes_fold_within_one_percent(self):
        sizes = [[32768, 32768], [32600, 32900], [32768, 32000]]
        found = headings(*jobs.job({"hosts": "n[1-3]", "units": 2, "memory_mib": sizes}))
        self.assertEqual(
            [heading.split(" ·")[0] for heading in found], ["2 identical nodes n[1-2]", "n3 .2"]
        )

    def test_nodes_that_are_edited_alike_fold(self):
        found = headings(*jobs.cluster(4, "block"), "--exclude", ".0.0.1,.1.0.0,.3.0.1")
        self.assertEqual(
            [heading.split(" ·")[0] for heading in found],
            ["2 identical nodes n[0001,0004]", "n0002 .1", "n0003 .2"],
        )

    def test_switches_fold_and_a_kind_of_node_is_drawn_once(self):
        picture = draw(*jobs.SWITCHED)
        self.assertIn(
            "2 identical switches leaf[1-2]", [lines(box)[0] for box in boxes(picture, "switch")]
        )
        self.assertEqual(len(cores(picture)), 8)
        self.assertEqual(lines(boxes(picture, "node")[1])[1], "inside, like n1")

    def test_the_picture_stays_small_if_no_two_nodes_are_alike(self):
        picture = draw(*jobs.UNLIKE)
        nodes = boxes(picture, "node")
        self.assertEqual((len(cores(picture)), len(nodes)), (8192, 255))
        self.assertEqual(lines(nodes[-1])[1], "--tag .254 draws it")
        self.assertEqual(lines(boxes(picture, "remark")[0])[0], "and 745 more nodes")


class ProgramTest(unittest.TestCase):
    def test_the_picture_in_the_readme_is_current(self):
        self.assertEqual(
            dump("--job", str(jobs.EXAMPLES / "two-socket-node.json"), "--svg"),
            (jobs.SOURCE / "doc" / "two-socket-node.svg").read_text(encoding="utf-8"),
            "doc/pictures.md has the command that draws it again",
        )

    def test_names_stay_text(self):
        picture = draw(*jobs.HOSTILE, "--all")
        hosts = [words(host) for host in picture.iterfind(".//tspan[@class='title host']")]
        self.assertEqual(hosts, jobs.HOSTILE_NAMES)
        self.assertEqual(
            {element.tag for element in picture.iter()},
            {"svg", "title", "style", "defs", "pattern", "g", "rect", "text", "tspan"},
        )

    def test_characters_that_xml_forbids_are_replaced(self):
        picture = draw(*jobs.job({"hosts": ["a\x01b\uffff"], "units": 1}))
        self.assertEqual(picture.findtext(".//tspan[@class='title host']"), "a\ufffdb\ufffd")

    def test_a_long_name_is_cut_between_characters(self):
        picture = draw(*jobs.job({"hosts": ["é" * 70], "units": 1}))
        self.assertEqual(picture.findtext(".//tspan[@class='title host']"), "é" * 56 + "…")

    def test_check_adds_the_findings_and_sets_the_status(self):
        source = jobs.job(
            {"hosts": [f"{name}-é" for name in "abcdefghijkl"], "units": ["all", "all"]}
        )
        self.assertEqual(boxes(draw(*source), "finding"), [])
        self.assertEqual(jobs.run(*source, "--html", "--check").returncode, 1)
        result = jobs.run(*source, "--svg", "--check")
        self.assertEqual(result.returncode, 1)
        self.assertEqual(
            lines(boxes(parse(result.stdout), "finding")[0]),
            ["unbound units 0-23 on a-é,b-é,c-é,d-é,e-é,f-é,g-é,h-é,…"],
        )

    def test_two_forms_are_refused(self):
        result = jobs.run(*jobs.MIXED, "--svg", "--html")
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn("just one of --json, --svg and --html", result.stderr)

    def test_a_full_disk_is_an_error(self):
        for form in ("--svg", "--html"):
            with open("/dev/full", "w") as full:
                result = jobs.run(*jobs.CARDS, "--all", form, stdout=full)
            self.assertEqual(result.returncode, 2)
            self.assertIn("No space left", result.stderr)


if __name__ == "__main__":
    unittest.main()
