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


class PageTest(unittest.TestCase):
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

    def check_domain(self, facts, domain):
        self.check_facts(facts, Tag=domain["domain_tag"], Cores=f"{domain['num_cores']:,}")
        if domain["scope"] == "unit":
            self.check_facts(
                facts,
                title=f"Unit {domain['unit_ids'][0]}",
                Host=domain["host"],
                CPUs=domain["cpus"],
                Threads=str(domain["thread_limit"]),
            )
            self.assertAlmostEqual(float(facts["Weight"]), domain["weight"], delta=0.001)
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
        for words in ("9999", ".0.9", ".0.", "<b>nowhere</b>", "(["):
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
            browser.click(".finding summary", number)
            shown = browser.run("(n) => document.querySelectorAll('.finding')[n].innerText", number)
            for words in (
                finding["units"],
                finding["harm"],
                finding["advice"],
                *finding["fix"].values(),
            ):
                self.assertIn(words, shown)
        browser.click(".finding button")
        self.check_facts(details(), title=f"Unit {expand(findings[0]['units'])[0]}")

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


if __name__ == "__main__":
    if not find_chromium():
        skip("Chromium is not installed")
    unittest.main()
