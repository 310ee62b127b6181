"""dart-domain-dump --html in headless Chromium, with a real mouse and keyboard."""

import json
import sys
import unittest

import jobs
from browser import Browser, find_chromium
from jobs import dump, expand, walk

READ_DETAILS = """() => {
  const facts = [...document.querySelectorAll("#details dt")]
    .map((term) => [term.textContent, term.nextElementSibling.innerText]);
  return { title: document.querySelector("#details h2").textContent, ...Object.fromEntries(facts) };
}"""

# Typing each of some thousand queries would take too long.
SEARCH_FOR_EACH = f"""(queries) => queries.map((words) => {{
  const query = document.getElementById("query");
  query.value = words;
  query.dispatchEvent(new Event("input"));
  return ({READ_DETAILS})();
}})"""

FIND_OVERFLOWS = """() => [...document.querySelectorAll(".picture g:not(.legend, .split) > text")]
  .filter((text) => {
    const inner = text.getBBox();
    const outer = text.parentElement.firstElementChild.getBBox();
    return inner.x < outer.x || inner.x + inner.width > outer.x + outer.width;
  })
  .map((text) => text.textContent)"""


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(77)


def setUpModule():
    global browser
    try:
        browser = Browser(find_chromium(), jobs.SCRATCH)
    except ConnectionError as error:
        if "No usable sandbox" not in str(error):
            raise
        skip("this user cannot start Chromium's sandbox")
    unittest.addModuleCleanup(browser.close)


def details():
    return browser.run(READ_DETAILS)


def texts(selector):
    return browser.run(
        "(s) => [...document.querySelectorAll(s)].map((e) => e.textContent)", selector
    )


def search(words):
    browser.click("h1")
    browser.press("/")
    browser.call("Input.insertText", text=words)
    return details()


class PageCase(unittest.TestCase):
    def open(self, *options):
        self.check_quiet()
        self.path = jobs.scratch_file(".html", dump("--html", *options))
        browser.open(self.path)

    def check_quiet(self):
        """The page that is open has had no error, and has asked for nothing but itself."""
        if hasattr(self, "path"):
            self.assertEqual(browser.reported("Runtime.exceptionThrown"), [])
            self.assertEqual(browser.reported("Log.entryAdded"), [])
            requests = browser.reported("Network.requestWillBeSent")
            self.assertEqual(
                [request["request"]["url"] for request in requests], [self.path.as_uri()]
            )

    def tearDown(self):
        self.check_quiet()

    def check_facts(self, facts, **expected):
        self.assertEqual({name: facts.get(name) for name in expected}, expected)


class PageTest(PageCase):
    def check_domain(self, facts, domain):
        cores = "Share of cores" if domain["scope"] == "unit" else "Cores"
        self.check_facts(facts, Tag=domain["domain_tag"], **{cores: f"{domain['num_cores']:,}"})
        if domain["scope"] == "unit":
            self.check_facts(
                facts,
                title=f"Unit {domain['unit_ids'][0]}",
                Host=domain["host"],
                CPUs=domain["cpus"],
            )
            self.assertEqual(facts["Thread limit"], str(domain["thread_limit"]))
            self.assertAlmostEqual(float(facts["Weight"].split()[0]), domain["weight"], delta=0.001)
        elif "CPUs" in facts:
            self.check_facts(facts, CPUs=domain["cpus"])
            self.assertEqual(expand(facts["Units"].replace("none", "")), domain["unit_ids"])

    def test_search_finds_each_tag_and_unit_of_the_json(self):
        for options in jobs.WHOLE_VIEWS + jobs.PARTIAL_VIEWS:
            with self.subTest(options=options):
                self.open(*options)
                tops = jobs.tops_of(options)
                # The parts of a split have tags in common, and a search shows the first.
                domains = list(walk(tops[0]))
                leaves = [
                    domain for top in tops for domain in walk(top) if domain["scope"] == "unit"
                ]
                queries = [domain["domain_tag"] for domain in domains]
                queries += [str(leaf["unit_ids"][0]) for leaf in leaves]
                for facts, domain in zip(browser.run(SEARCH_FOR_EACH, queries), domains + leaves):
                    self.check_domain(facts, domain)
                self.assertEqual(browser.run(FIND_OVERFLOWS), [])

    def test_a_search_brings_any_of_4000_nodes_to_the_front(self):
        self.open(*jobs.cluster(4000, "cyclic"))
        self.assertLess(len(texts("*")), 300)
        self.assertLess(self.path.stat().st_size, 250_000)
        self.check_facts(search("unit 27,999"), title="Unit 27999", Host="n4000", CPUs="12-13")
        self.assertEqual(texts(".picture .host"), ["n4000"])
        self.assertEqual(texts(".core text"), [str(unit) for unit in range(3999, 32000, 4000)])
        self.assertEqual(texts(".marked text"), ["27999"])

        self.check_facts(search("N2718"), title="Node n2718", Tag=".2717", Identical="3,999 more")
        self.assertEqual(texts(".picture .tag"), [".2717", ".2717.0", ".2717.0.0", ".2717.0.1"])
        browser.click(".core", 1)
        self.check_facts(details(), title="Unit 6717", Host="n2718", Tag=".2717.0.0.1")
        self.assertEqual(browser.run(FIND_OVERFLOWS), [])

    def test_a_search_finds_what_is_not_drawn(self):
        self.open(*jobs.UNLIKE, "--depth", "1")
        self.check_facts(search("1999"), title="Unit 1999", Host="n1000", CPUs="64-127")
        self.check_facts(search("3"), title="Unit 3", Host="n2", Tag=".1.0.1.0")
        self.assertEqual(texts(".chosen .host"), ["n2"])

    def test_part_of_a_name_lists_the_matches(self):
        self.open(*jobs.cluster(40, "block"))
        search("n002")
        self.assertEqual(texts("#results li"), [f"Node n00{n}" for n in range(20, 30)])
        browser.click("#results button", 3)
        self.check_facts(details(), title="Node n0023", Units="176-183")
        search("n00")
        self.assertEqual(texts("#results li")[-1], "and 28 more")

    def test_cards_and_switches_are_found_by_name(self):
        self.open(*jobs.CARDS)
        self.check_facts(search("nc3-mic1"), Tag=".2.2", Host="nc3-mic1")
        self.open(*jobs.SWITCHED)
        self.check_facts(search("leaf2"), title="Switch leaf2", Nodes="3")

    def test_a_search_that_finds_nothing_says_so(self):
        self.open(*jobs.MIXED)
        for words in ("9999", ".0.9", "bound[7-9]", "<b>nowhere</b>", "(["):
            search(words)
            self.assertEqual(texts("#results"), [f"Nothing matches “{words}”."])

    def test_a_click_tells_about_any_kind_of_core(self):
        self.open(*jobs.MIXED, "--tag", ".4")
        browser.click(".core.owned")
        self.check_facts(details(), title="Unit 16", Host="ragged", CPUs="0-3")
        self.assertEqual(texts(".marked text"), ["16", "×2"])
        browser.click(".core.idle")
        self.check_facts(details(), title="Idle core", CPUs="6-7", Units="none")
        browser.click(".core.split")
        self.check_facts(details(), title="Core", Units="Unit 15\nUnit 18")
        browser.click(".core.shared")
        self.check_facts(details(), title="Shared core", Units="Unit 16\nUnit 17")
        browser.click("#details button", 1)
        self.check_facts(details(), title="Unit 17", CPUs="2-5")

    def test_a_click_tells_about_a_domain_or_a_memory(self):
        self.open(*jobs.MIXED, "--tag", ".7")
        browser.click(".tag", 2)
        self.check_facts(details(), title="NUMA domain .7.0.0", CPUs="0-3", Memory="73 GiB")
        browser.click("rect.memory", 1)
        self.check_facts(details(), title="HBM 1 GiB", Host="tiered", Bandwidth="400000 MB/s")

    def test_a_click_on_a_device_marks_its_units(self):
        self.open(*jobs.GPUS)
        self.check_facts(search("8997"), Host="g3000", Devices="GPU 1, <script>")
        browser.click("rect.gpu", 2)
        self.check_facts(details(), title="GPU 0", Vendor="amd", Units="8998-8999")
        self.assertEqual(details()["PCI address"], "0000:c1:00.0")
        self.assertEqual(texts(".marked text"), ["8998", "8998", "8999", "8999"])
        self.assertEqual(texts("[textLength]"), [])

    def test_the_keyboard_reaches_a_core(self):
        self.open(*jobs.cluster(2, "block"))
        search("n0002")
        titles = []
        for key in (
            "Enter",
            "ArrowDown",
            "ArrowDown",
            "ArrowRight",
            "ArrowDown",
            "ArrowRight",
            "ArrowUp",
        ):
            browser.press(key)
            titles.append(details()["title"].split()[-1])
        self.assertEqual(titles, ["n0002", ".1.0", ".1.0.0", ".1.0.1", "12", "13", ".1.0.1"])

    def test_the_findings_are_those_of_the_json(self):
        options = [*jobs.MIXED, "--threads", "4"]
        self.open(*options)
        findings = json.loads(dump("--json", *options))["findings"]
        self.assertGreater(len(findings), 2)
        self.assertEqual(texts(".finding h3"), [finding["id"] for finding in findings])
        for number, finding in enumerate(findings):
            browser.click(".fix summary", number)
            shown = browser.run("(n) => document.querySelectorAll('.finding')[n].innerText", number)
            for words in (
                finding["harm"],
                finding["advice"],
                *finding["fix"].values(),
            ):
                self.assertIn(words, shown)
        self.assertEqual(texts(".finding .units"), [finding["units"] for finding in findings])

    def test_a_sound_job_has_no_findings(self):
        self.open(*jobs.cluster(2, "block"), "--threads", "2")
        self.assertEqual(texts("#findings > *"), ["No findings: the placement is sound."])

    def test_names_stay_text(self):
        self.open(*jobs.HOSTILE)
        self.assertEqual(texts("title, h1"), ["Locality of </title><script>alert(1)</script>"] * 2)
        for name in jobs.HOSTILE_NAMES:
            self.check_facts(search(name), title=f"Node {name}")
            self.assertIn(name, texts(".picture .host"))
        self.assertIn("on <script>,", texts(".finding")[0])
        self.assertEqual((len(texts("script")), texts("img")), (2, []))


def tab_to(words):
    """Presses Tab until the focus is on something that starts with those words."""
    for _ in range(100):
        browser.press("Tab")
        if browser.run("() => document.activeElement.textContent").startswith(words):
            return
    raise AssertionError(f"the keyboard does not reach {words}")


def is_in_sight(selector):
    return browser.run(
        """(selector) => {
          const element = document.querySelector(selector);
          const { x, y, width, height } = element.getBoundingClientRect();
          return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }""",
        selector,
    )


def visible(selector):
    return browser.run(
        "(s) => [...document.querySelectorAll(s)].filter((e) => e.checkVisibility()).length",
        selector,
    )


class SmallWindowTest(PageCase):
    """What someone with a slow job does, by keyboard where there is a way."""

    size = (800, 600)

    def setUp(self):
        width, height = self.size
        browser.call(
            "Emulation.setDeviceMetricsOverride",
            width=width, height=height, deviceScaleFactor=1, mobile=False,
        )
        self.addCleanup(browser.call, "Emulation.clearDeviceMetricsOverride")

    def test_a_fix_is_copied_and_printed(self):
        self.open(*jobs.WATCHED)
        self.assertEqual(visible(".finding code"), 0)
        browser.call("Emulation.setEmulatedMedia", media="print")
        printed = visible(".finding code"), visible(".finding dd button")
        browser.call("Emulation.setEmulatedMedia", media="")
        self.assertEqual(printed, (len(texts(".finding code")), 0))

        tab_to("Unit 0 (solver")
        browser.press("Enter")
        tab_to("Copy")
        browser.press("Enter")
        self.assertEqual(texts(":focus"), ["Copied"])
        browser.press("/")
        browser.call("Input.dispatchKeyEvent", type="keyDown", commands=["paste"])
        self.assertEqual(browser.run("() => document.activeElement.value"), "dart-run --pin close")

    def test_what_the_watcher_saw_is_shown(self):
        self.open(*jobs.WATCHED)
        facts = search("unit 2")
        self.assertEqual(facts["Busy threads"], "4")
        self.assertRegex(facts["Waited"], r"^7\d% of the time for the job's own threads$")
        bars = browser.run(
            "() => [...document.querySelectorAll('.busy')].map((bar) => bar.getBBox().width)"
        )
        self.assertEqual([round(100 * bar / bars[0]) for bar in bars], [100, 1, 0, 0, 100, 0, 2, 0])
        browser.click(".core", 6)
        self.assertEqual(details()["Core was busy"], "2% of the time")

    def test_nothing_hides_the_focus_or_the_answer(self):
        self.open(*jobs.cluster(4000, "block"))
        self.check_facts(search("222"), title="Unit 222")
        for selector in ("#details h2", "#details dd", "#results button", ".chosen"):
            self.assertTrue(is_in_sight(selector), selector)

        self.open(*jobs.job({"hosts": "wide", "units": 64}, layouts={"server": jobs.WIDE}))
        search("unit 0")
        for key in ("Enter", "End", "Home", "ArrowUp", "End", "ArrowDown", "End"):
            browser.press(key)
            self.assertTrue(is_in_sight(":focus > text"), key)
        scale = browser.run("() => document.querySelector('.picture').getScreenCTM().a")
        self.assertEqual(scale, 1)

    def test_every_cut_list_leads_to_its_rest(self):
        options = [*jobs.cluster(100, "block"), "--exclude", ".1"]
        self.open(*options)
        self.check_facts(search("n0003"), Identical="98 more")
        tab_to("98 more")
        browser.press("Enter")
        self.assertEqual(len(texts("#details li")), 98)
        search("n0")
        tab_to("and 87 more")
        browser.press("Enter")
        self.assertEqual((len(texts("#results li")), texts(":focus")), (99, ["Node n0014"]))

        self.open(*jobs.SCATTERED)
        finding = json.loads(dump("--json", *jobs.SCATTERED))["findings"][0]
        for name in ("units", "hosts"):
            tab_to(f"All {name}")
            browser.press("Enter")
            self.assertEqual(texts(f".whole[open] .{name}"), [finding[name]])

        gaps = ",".join(f".0.0.0.{leaf}" for leaf in range(0, 96, 3))
        wide = {"server": {**jobs.WIDE, "packages": 1}}
        self.open(*jobs.job({"hosts": "n", "units": 96}, layouts=wide), "--exclude", gaps)
        search(".0")
        tab_to("all 64")
        browser.press("Enter")
        self.assertEqual(expand(details()["Units"]), [unit for unit in range(96) if unit % 3])

    def test_a_finding_marks_what_is_wrong_in_any_view(self):
        def follow(name):
            number = texts(".finding h3").index(name)
            browser.run("(n) => document.querySelectorAll('.where button')[n].focus()", number)
            browser.press("Enter")
            return details()

        self.open(*jobs.MIXED, "--tag", ".4")
        follow("idle-cores")
        self.assertEqual(texts(".marked"), texts(".core.idle"))
        self.assertTrue(is_in_sight(".marked"))
        self.assertIn("Unit 17", follow("overlapping-masks")["Units"].split("\n"))
        self.assertEqual(texts(".marked text"), ["×2"])
        self.check_facts(follow("unbound"), title="unbound", Units="All are outside this view.")

    def test_figures_and_parts_have_their_own_names(self):
        self.open(*jobs.job({"hosts": "a", "units": [{"cpus": "0-3", "omp_threads": 16}, "4-7"]}))
        self.check_facts(search("0"), **{"Threads it runs": "16", "Thread limit": "4"})
        self.assertEqual(details()["Weight"], "1 times the work of an average unit")
        self.open(*jobs.MIXED)
        self.check_facts(search(".5.1"), title="Slower cores .5.1", **{"Type of core": "Little"})
        self.open(*jobs.CARDS)
        self.check_facts(search("nc3-mic1"), title="Card mic1 .2.2", **{"Plugged into": "nc3"})
        self.open(*jobs.MIXED, "--split", "node:2")
        self.check_facts(details(), title="Part 1 of 2")

    def test_a_search_takes_devices_host_lists_and_sloppy_tags(self):
        self.open(*jobs.GPUS)
        self.check_facts(search("gpu 1"), title="GPU 1", Host="g1")
        self.assertEqual(texts("#results li")[1], "GPU 1 on g2")
        self.check_facts(search("eth0"), title="eth0")
        search("g[10-12],g7")
        self.assertEqual(texts("#results li"), ["Node g7", "Node g10", "Node g11", "Node g12"])
        for words in ("5.0", ".5.0.", "5..0"):
            self.check_facts(search(words), Tag=".5.0")
        search("nowhere")
        browser.click(".core")
        self.assertEqual(texts("#results"), [""])
        self.open(*jobs.GPUS, "--depth", "0")
        self.check_facts(search("GPU1"), title="Unit 0")

    def test_without_javascript_no_control_is_dead(self):
        browser.call("Emulation.setScriptExecutionDisabled", value=True)
        try:
            self.open(*jobs.WATCHED)
        finally:
            browser.call("Emulation.setScriptExecutionDisabled", value=False)
        self.assertEqual(visible("button, input, aside"), 0)
        self.assertGreater(visible(".finding, .core"), 8)


class LargeWindowTest(SmallWindowTest):
    size = (1280, 800)


if __name__ == "__main__":
    if not find_chromium():
        skip("Chromium is not installed")
    unittest.main()
