// Selecting items in the picture by click, key and search. It follows page_index.js in one script.
// Names from the job are only ever inserted as text nodes, so they cannot inject markup.
/* global Index, contract, expand */

/** @typedef {[label: string, value: string | Node]} Fact */

const MOST_MATCHES = 12;
const MOST_RANGES = 24;
const ITEMS = "[data-subdomain], [data-about], [data-cpus]";
/** @type {Record<string, string>} */
const SCOPES = {
  global: "Job",
  network: "Switch",
  group: "Group",
  node: "Node",
  proc_group: "Processor group",
  numa: "NUMA domain",
  cache: "Cache domain",
};

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(root: Element, selector: string) => SVGGraphicsElement[]} */
const findAll = (root, selector) =>
  /** @type {SVGGraphicsElement[]} */ ([...root.querySelectorAll(selector)]);

/** @type {(element: Element | null, selector: string) => SVGGraphicsElement | null} */
const findAround = (element, selector) => element?.closest(selector) ?? null;

const index = new Index(JSON.parse(byId("data").textContent ?? ""));
const picture = findAll(byId("picture"), "svg")[0];
const query = /** @type {HTMLInputElement} */ (byId("query"));

/** For each group of identical entries: its box, the entry now shown, and their number. */
const folds = findAll(picture, "[data-fold]").map((box) => ({
  box,
  shown: index.entries[0],
  size: 0,
}));
for (const entry of index.entries)
  if (entry.fold >= 0 && folds[entry.fold].size++ === 0) folds[entry.fold].shown = entry;

/** @type {(name: string, ...children: (string | Node)[]) => HTMLElement} */
function make(name, ...children) {
  const element = document.createElement(name);
  element.append(...children);
  return element;
}

/** @type {(place: Place) => string} */
function nameOf(place) {
  const { scope, firstLeaf } = place.entry.kind.subdomains[place.subdomain];
  if (place.leaf !== undefined || !SCOPES[scope])
    return `Unit ${index.unitAt(place.entry, place.leaf ?? firstLeaf)}`;
  const hasName = scope === "node" || scope === "network";
  return `${SCOPES[scope]} ${hasName ? place.entry.name : index.tagOf(place)}`.replace(/ \.$/, "");
}

/** @type {(place: Place) => HTMLElement} */
function linkTo(place) {
  const button = make("button", nameOf(place));
  button.addEventListener("click", () => {
    const item = choose(place);
    if (!button.isConnected) item.focus({ preventScroll: true });
  });
  return button;
}

/** @type {(places: Place[]) => HTMLElement} */
function listOf(places) {
  const items = places.slice(0, MOST_MATCHES).map((place) => make("li", linkTo(place)));
  const rest = places.length - items.length;
  if (rest > 0) items.push(make("li", `and ${rest.toLocaleString("en")} more`));
  return make("ul", ...items);
}

/** @type {(bytes: number) => string} */
function formatSize(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), 5);
  const size = bytes / 1024 ** power;
  const unit = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power];
  return `${Number(size.toFixed(size < 100 ? 1 : 0))} ${unit}`;
}

/** @type {(entry: Entry, leaves: number[], most: number) => string} */
function formatUnits(entry, leaves, most) {
  const units = leaves.map((leaf) => index.unitAt(entry, leaf));
  return contract(units, most);
}

/**
 * Facts with no value are left out.
 * @type {(title: string, facts: Fact[]) => void}
 */
function showDetails(title, facts) {
  const rows = facts
    .filter(([, value]) => value)
    .flatMap(([label, value]) => [make("dt", label), make("dd", value)]);
  byId("details").replaceChildren(make("h2", title), make("dl", ...rows));
}

/** @type {(place: Place, leaf: number) => Fact[]} */
function factsOfUnit({ entry }, leaf) {
  const [cpus, threads, cores, weight, ...devices] = entry.kind.bindings[leaf];
  return [
    ["CPUs", cpus],
    ["Threads", `${threads}`],
    ["Cores", `${cores}`],
    ["Weight", `${weight}`],
    ["Devices", devices.join(", ")],
  ];
}

/** @type {(place: Place) => Fact[]} */
function factsOfDomain({ entry, subdomain }) {
  const { cpus, nodes, units, cores, mhz, bytes, firstLeaf } = entry.kind.subdomains[subdomain];
  const leaves = Array.from({ length: cpus ? units : 0 }, (_, i) => firstLeaf + i);
  const total = units > 0 ? `${units.toLocaleString("en")} in all` : "none";
  const alike = subdomain === 0 ? (folds[entry.fold]?.size ?? 1) - 1 : 0;
  // A kind stores the memory sizes of its first entry. The others may differ by 1%.
  const isExact = index.entries.find((other) => other.kind === entry.kind) === entry;
  return [
    ["CPUs", cpus],
    ["Nodes", nodes > 1 ? nodes.toLocaleString("en") : ""],
    ["Cores", cores.toLocaleString("en")],
    ["Clock", mhz[0] > 0 ? `${[...new Set(mhz)].join("-")} MHz` : ""],
    ["Memory", bytes > 0 ? (isExact ? "" : "about ") + formatSize(bytes) : ""],
    ["Units", formatUnits(entry, leaves, MOST_RANGES) || total],
    ["Identical", alike > 0 ? `${alike.toLocaleString("en")} more` : ""],
  ];
}

/** @type {(place: Place) => Place | undefined} */
function parentOf({ entry, subdomain, leaf }) {
  const { parent, labels } = entry.kind.subdomains[subdomain];
  if (leaf !== undefined && labels) return { entry, subdomain };
  if (parent >= 0) return { entry, subdomain: parent };
  return entry.parent && { entry: entry.parent, subdomain: 0 };
}

/** @type {(place: Place, more?: Fact[]) => void} */
function describe(place, more = []) {
  const { scope, cpus, firstLeaf } = place.entry.kind.subdomains[place.subdomain];
  const leaf = place.leaf ?? (SCOPES[scope] ? undefined : firstLeaf);
  const parent = parentOf(place);
  showDetails(nameOf(place), [
    ["Host", cpus ? index.hostOf(place) : ""],
    ["Tag", index.tagOf(place)],
    ...(leaf === undefined ? factsOfDomain(place) : factsOfUnit(place, leaf)),
    ...more,
    ["Within", parent ? linkTo(parent) : ""],
  ]);
}

/**
 * Squeezes a line that has become too long for its box.
 * @type {(line: SVGTextElement) => void}
 */
function squeeze(line) {
  const outline = /** @type {SVGGraphicsElement} */ (line.parentElement?.firstElementChild);
  const width = outline.getBBox().width - (findAround(line, ".core") ? 2 : 16);
  line.removeAttribute("textLength");
  line.setAttribute("lengthAdjust", "spacingAndGlyphs");
  if (line.getComputedTextLength() > width) line.setAttribute("textLength", `${width}`);
}

/**
 * Relabels the box that represents a node with that node's name, tags and unit ids.
 * @type {(entry: Entry) => void}
 */
function bringToFront(entry) {
  const fold = folds[entry.fold];
  if (!fold || fold.shown === entry) return;
  fold.shown = entry;
  if (!entry.kind.subdomains[0].cpus) return;
  for (const text of findAll(fold.box, "[data-leaves]"))
    text.textContent = formatUnits(entry, expand(text.dataset.leaves ?? ""), 3);
  for (const text of findAll(fold.box, ".tag")) text.textContent = index.tagOf(placeOf(text));
  for (const text of findAll(fold.box, ".host")) text.textContent = entry.name;
  for (const line of fold.box.querySelectorAll(":not(.core) > text"))
    squeeze(/** @type {SVGTextElement} */ (line));
}

/**
 * The domain that an element is drawn in.
 * @type {(element: Element) => Place}
 */
function placeOf(element) {
  return {
    entry: folds[Number(findAround(element, "[data-fold]")?.dataset.fold)].shown,
    subdomain: Number(findAround(element, "[data-subdomain]")?.dataset.subdomain),
  };
}

/**
 * The box of a domain, or else the nearest one around it that is drawn.
 * @type {(place: Place | undefined) => SVGGraphicsElement}
 */
function boxOf(place) {
  if (!place) return folds[0].box;
  const fold = folds[place.entry.fold]?.box;
  const selector = `[data-subdomain="${place.subdomain}"]`;
  const box = place.subdomain > 0 && fold ? findAll(fold, selector)[0] : fold;
  return box ?? boxOf(parentOf(place));
}

/** @type {(core: SVGGraphicsElement) => number[]} */
const cpusOf = (core) => expand(core.dataset.cpus ?? "");

/** @type {(place: Place) => SVGGraphicsElement[]} */
function coresOf(place) {
  const box = boxOf(place);
  if (place.leaf === undefined || placeOf(box).entry !== place.entry) return [];
  const mask = new Set(expand(place.entry.kind.bindings[place.leaf][0]));
  return findAll(box, ".core").filter((core) => cpusOf(core).some((cpu) => mask.has(cpu)));
}

/** @type {(entry: Entry, leaves: number[]) => SVGGraphicsElement[]} */
const coresOfLeaves = (entry, leaves) =>
  leaves.flatMap((leaf) => coresOf(index.placeOfLeaf(entry, leaf)));

/**
 * Only the chosen item can be reached with the tab key.
 * @type {(item: SVGGraphicsElement, cores: SVGGraphicsElement[]) => void}
 */
function highlight(item, cores) {
  for (const old of findAll(picture, ".chosen, .marked")) {
    old.classList.remove("chosen", "marked");
    old.removeAttribute("aria-selected");
    old.setAttribute("tabindex", "-1");
  }
  for (const core of cores) core.classList.add("marked");
  item.classList.add("chosen");
  item.setAttribute("aria-selected", "true");
  item.setAttribute("tabindex", "0");
}

/** @type {(place: Place) => SVGGraphicsElement} */
function choose(place) {
  bringToFront(place.entry);
  const cores = coresOf(place);
  const item = cores[0] ?? boxOf(place);
  highlight(item, cores);
  describe(place);
  reveal(item);
  return item;
}

/**
 * Scrolls to a box's heading, since the whole box may not fit in the window.
 * @type {(item: SVGGraphicsElement) => void}
 */
function reveal(item) {
  (item.querySelector("text") ?? item).scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** @type {(core: SVGGraphicsElement) => void} */
function chooseCore(core) {
  const place = placeOf(core);
  const units = index.unitsOn(place, cpusOf(core));
  const cpus = contract(cpusOf(core), MOST_RANGES);
  if (units.length === 1) {
    highlight(core, coresOf(units[0]));
    describe(units[0], [["This core", `CPUs ${cpus}`]]);
    return;
  }
  const isIdle = core.classList.contains("idle");
  highlight(core, []);
  showDetails(isIdle ? "Idle core" : core.classList.contains("shared") ? "Shared core" : "Core", [
    ["Host", index.hostOf(place)],
    ["CPUs", cpus],
    ["Units", units.length > 0 ? listOf(units) : isIdle ? "none" : "outside this view"],
    ["Within", linkTo(place)],
  ]);
}

/**
 * Chooses a memory or a device. For a device, the cores of its units are marked.
 * @type {(chip: SVGGraphicsElement) => void}
 */
function chooseChip(chip) {
  const place = placeOf(chip);
  const leaves = expand(findAll(chip, "[data-leaves]")[0]?.dataset.leaves ?? "");
  const [name] = (findAll(chip, "text")[0].textContent ?? "").split(" · ");
  const lines = (chip.dataset.about ?? "").split("\n");
  highlight(chip, coresOfLeaves(place.entry, leaves));
  showDetails(name, [
    ["Host", index.hostOf(place)],
    ...lines.map((line) => /** @type {Fact} */ (line.split(/: (.*)/, 2))),
    ["Units", formatUnits(place.entry, leaves, MOST_RANGES)],
    ["Within", linkTo(place)],
  ]);
}

/** @type {(item: SVGGraphicsElement) => void} */
function chooseItem(item) {
  if (item.dataset.cpus) return chooseCore(item);
  if (item.dataset.about) return chooseChip(item);
  highlight(item, []);
  describe(placeOf(item));
}

/** @type {(item: Element) => SVGGraphicsElement | null} */
const itemAround = (item) => findAround(item.parentElement, ITEMS);

/** @type {(item: SVGGraphicsElement, key: string) => SVGGraphicsElement | undefined} */
function neighbourOf(item, key) {
  const parent = itemAround(item);
  const siblings = findAll(parent ?? picture, ITEMS).filter((each) => itemAround(each) === parent);
  /** @type {Record<string, SVGGraphicsElement | undefined>} */
  const neighbours = {
    ArrowLeft: siblings[siblings.indexOf(item) - 1] ?? item,
    ArrowRight: siblings[siblings.indexOf(item) + 1] ?? item,
    ArrowUp: parent ?? item,
    ArrowDown: findAll(item, ITEMS)[0] ?? item,
    Home: siblings[0],
    End: siblings.at(-1),
    Enter: item,
  };
  return neighbours[key];
}

/**
 * Lists the matches, chooses the best, and returns its element.
 * @type {() => SVGGraphicsElement | undefined}
 */
function search() {
  const words = query.value.trim();
  const places = words ? index.search(words) : [];
  const results = byId("results");
  results.replaceChildren();
  if (places.length > 1) results.append(make("h2", "Matches"), listOf(places));
  if (words && places.length === 0) results.append(make("p", `Nothing matches “${words}”.`));
  if (places.length > 0) return choose(places[0]);
  chooseItem(folds[0].box);
  return undefined;
}

/** @type {() => void} */
function listen() {
  picture.addEventListener("click", ({ target }) => {
    const item = findAround(/** @type {Element} */ (target), ITEMS);
    if (item) chooseItem(item);
  });
  byId("picture").addEventListener("keydown", (event) => {
    const item = findAround(/** @type {Element} */ (event.target), ITEMS);
    const next = item && !event.altKey && neighbourOf(item, event.key);
    if (!next) return;
    event.preventDefault();
    chooseItem(next);
    next.focus({ preventScroll: true });
    reveal(next);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === query) return;
    event.preventDefault();
    query.focus();
    query.select();
  });
  query.addEventListener("input", search);
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    search()?.focus({ preventScroll: true });
  });
  for (const button of byId("findings").querySelectorAll("button"))
    button.addEventListener("click", () => {
      query.value = `unit ${button.dataset.unit}`;
      search();
    });
}

picture.setAttribute("role", "tree");
picture.setAttribute("aria-label", "The domains and cores of the job");
findAll(picture, ".legend")[0].setAttribute("aria-hidden", "true");
for (const item of findAll(picture, ITEMS)) {
  item.setAttribute("role", "treeitem");
  item.setAttribute("tabindex", "-1");
  if (item.dataset.cpus) item.setAttribute("aria-label", `Core with CPUs ${item.dataset.cpus}`);
}
listen();
chooseItem(folds[0].box);
