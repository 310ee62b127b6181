// The buttons of the findings. It follows page.js in one script.
/* global index, folds, byId, findAll, make, makeButton, listOf, expand, matcherOfHosts,
          bringToFront, boxOf, coresOfLeaves, highlight, reveal, showDetails */

/**
 * What is wrong on a host, for the findings where that is not just their units' cores.
 * @type {Record<string, string>}
 */
const CULPRITS = {
  "idle-cores": ".core.idle",
  oversubscribed: ".core.shared",
  "overlapping-masks": ".core.shared",
  "idle-gpus": "[data-about]:has(> .gpu):not(:has([data-leaves]))",
  "shared-gpu": "[data-about]:has(> .gpu):has([data-leaves*='-'], [data-leaves*=','])",
};

/**
 * Marks what a finding is about, and lists those of its units that the page has.
 * @type {(finding: Element) => void}
 */
function showFinding(finding) {
  const [id, units, hosts] = ["h3", ".units", ".hosts"].map(
    (selector) => finding.querySelector(selector)?.textContent ?? "",
  );
  const ids = expand(units);
  const places = ids.length > 0 ? index.findUnits(ids) : index.findName(matcherOfHosts(hosts));

  // A stack of nodes shows the first that has the finding.
  /** @type {Map<number, Place[]>} */
  const byFold = new Map();
  for (const place of places) {
    const own = byFold.get(place.entry.fold);
    if (!own) byFold.set(place.entry.fold, [place]);
    else if (own[0].entry === place.entry) own.push(place);
  }
  const marks = [...byFold.values()].flatMap((own) => {
    const { entry } = own[0];
    bringToFront(entry);
    const box = folds[entry.fold]?.box;
    const culprits = box && CULPRITS[id] ? findAll(box, CULPRITS[id]) : [];
    const leaves = own.flatMap(({ leaf }) => leaf ?? []);
    return culprits.length > 0 ? culprits : coresOfLeaves(entry, leaves);
  });

  const item = marks[0] ?? boxOf(places[0]);
  const missing = places.length > 0 ? ids.length - places.length : 0;
  highlight(item, marks);
  reveal(item);
  showDetails(id, [
    [
      ids.length > 0 ? "Units" : "Hosts",
      places.length > 0 ? listOf(places) : "All are outside this view.",
    ],
    ["Outside this view", missing > 0 ? `${missing.toLocaleString("en")} more` : ""],
  ]);
  item.focus({ preventScroll: true });
}

/** @type {(code: Element) => HTMLElement} */
function copyButtonFor(code) {
  const button = makeButton("Copy", () => {
    getSelection()?.selectAllChildren(code);
    // navigator.clipboard is missing on a page that is served without TLS.
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  button.title = `Copy the fix for ${code.parentElement?.previousElementSibling?.textContent}`;
  return button;
}

for (const finding of byId("findings").querySelectorAll(".finding")) {
  const where = finding.querySelector(".where") ?? make("span");
  const button = makeButton("", () => showFinding(finding));
  button.append(...where.childNodes);
  where.append(button);
  for (const code of finding.querySelectorAll("code")) code.after(" ", copyButtonFor(code));
}

// Older browsers have no way to open a fix in the style sheet for print.
addEventListener("beforeprint", () => {
  for (const fix of document.querySelectorAll(".fix")) fix.setAttribute("open", "");
});
