// Selecting items in the picture by click, key and search. It follows page_index.js in one script.
// Names from the job are only ever inserted as text nodes, so they cannot inject markup.
/* global Index, contract, expand */

/** @typedef {[label: string, value: string | Node]} Fact */
/**
 * A domain, or one of the devices that are drawn in its node's box.
 * @typedef {Place & {chip?: SVGGraphicsElement}} Match
 */

const MOST_MATCHES = 12;
const MORE_MATCHES = 500;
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

/** For each group of identical entries: its box, and the entry now shown, at first its first. */
const folds = findAll(picture, "[data-fold]").map((box) => ({ box, shown: index.entries[0] }));
for (const entry of [...index.entries].reverse())
  if (entry.fold >= 0) folds[entry.fold].shown = entry;

/** @type {(name: string, ...children: (string | Node)[]) => HTMLElement} */
function make(name, ...children) {
  const element = document.createElement(name);
  element.append(...children);
  return element;
}

/** @type {(label: string, action: () => void) => HTMLElement} */
function makeButton(label, action) {
  const button = make("button", label);
  button.addEventListener("click", action);
  return button;
}

/** @type {(chip: Element) => string} */
const nameOfChip = (chip) => (chip.querySelector("text")?.textContent ?? "").split(" · ")[0];

/** @type {(place: Match) => string} */
function nameOf(place) {
  const { scope, firstLeaf, processors } = place.entry.kind.subdomains[place.subdomain];
  const part = place.subdomain === 0 ? index.roots.indexOf(place.entry) + 1 : 0;
  if (place.chip) return `${nameOfChip(place.chip)} on ${index.hostOf(place)}`;
  if (place.leaf !== undefined || !SCOPES[scope])
    return `Unit ${index.unitAt(place.entry, place.leaf ?? firstLeaf)}`;
  if (part > 0 && index.roots.length > 1) return `Part ${part} of ${index.roots.length}`;
  const name = scope === "node" || scope === "network" ? place.entry.name : index.tagOf(place);
  return `${processors?.name ?? SCOPES[scope]} ${name}`.replace(/ \.$/, "");
}

/** @type {(place: Match) => HTMLElement} */
function linkTo(place) {
  const button = makeButton(nameOf(place), () => {
    const item = choose(place);
    if (!button.isConnected) item.focus({ preventScroll: true });
  });
  return button;
}

/**
 * The items for some places, and a button that puts more of them in its own place.
 * @type {(places: Match[], most: number) => HTMLElement[]}
 */
function itemsOf(places, most) {
  const items = places.slice(0, most).map((place) => make("li", linkTo(place)));
  const rest = places.length - items.length;
  const more = make("li");
  more.append(
    makeButton(`${most > 0 ? "and " : ""}${rest.toLocaleString("en")} more`, () => {
      const next = itemsOf(places.slice(most), MORE_MATCHES);
      more.replaceWith(...next);
      next[0].querySelector("button")?.focus();
    }),
  );
  return rest > 0 ? [...items, more] : items;
}

/** @type {(places: Match[], most?: number) => HTMLElement} */
const listOf = (places, most = MOST_MATCHES) => make("ul", ...itemsOf(places, most));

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
 * A long list of units has a button that shows the rest.
 * @type {(entry: Entry, leaves: number[]) => string | Node}
 */
function unitsOf(entry, leaves) {
  const start = formatUnits(entry, leaves, MOST_RANGES);
  if (!start.endsWith("...")) return start;
  const list = make("span", `${start} `);
  list.tabIndex = -1;
  list.append(
    makeButton(`all ${leaves.length.toLocaleString("en")}`, () => {
      list.replaceChildren(formatUnits(entry, leaves, Infinity));
      list.focus();
    }),
  );
  return list;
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

/** @type {(share: number) => string} */
const formatShare = (share) => (share < 0 ? "unknown" : `${Math.round(100 * share)}%`);

/** @type {(watched: Watched) => Fact[]} */
function factsOfWatch([name, pid, seconds, crowded, contended, throttled, remote, neighbours]) {
  /** @type {[number, string][]} */
  const causes = [
    [crowded, "the job's own threads"],
    [contended, neighbours || "other processes"],
    [throttled, "its CPU quota"],
  ];
  const waits = causes
    .filter(([share]) => share !== 0)
    .map(([share, why]) => `${formatShare(share)}${share > 0 ? " of the time" : ""} for ${why}`);
  return [
    ["Process", `${name} (pid ${pid}), watched for ${seconds} s`],
    ["Waited", waits.join("; ") || "hardly at all"],
    ["Far memory", remote === 0 ? "" : formatShare(remote)],
  ];
}

/** @type {(place: Place, leaf: number) => Fact[]} */
function factsOfUnit({ entry }, leaf) {
  const [cpus, threads, limit, cores, weight, ...devices] = entry.kind.bindings[leaf];
  const watched = index.watched[index.unitAt(entry, leaf)];
  return [
    ["CPUs", cpus],
    [watched ? "Busy threads" : "Threads it runs", threads > 0 ? `${threads}` : ""],
    ...(watched ? factsOfWatch(watched) : []),
    ["Thread limit", `${limit}`],
    ["Share of cores", `${cores}`],
    ["Weight", `${weight} times the work of an average unit`],
    ["Devices", devices.join(", ")],
  ];
}

/** @type {(place: Place) => Fact[]} */
function factsOfProcessors({ entry, subdomain }) {
  const { processors, host } = entry.kind.subdomains[subdomain];
  if (!processors) return [];
  return [
    ["Plugged into", entry.hosts[host] === entry.name ? "" : entry.name],
    ["Type of core", processors.coreType],
    ["CPUs a core", [...new Set(processors.cpusEach)].join("-")],
  ];
}

/** @type {(place: Place) => Fact[]} */
function factsOfDomain({ entry, subdomain }) {
  const { cpus, nodes, units, cores, mhz, bytes, firstLeaf } = entry.kind.subdomains[subdomain];
  const leaves = Array.from({ length: cpus ? units : 0 }, (_, i) => firstLeaf + i);
  const total = units > 0 ? `${units.toLocaleString("en")} in all` : "none";
  const alike = (subdomain === 0 && entry.fold >= 0 ? index.entries : [])
    .filter((other) => other.fold === entry.fold && other !== entry)
    .map((other) => ({ entry: other, subdomain }));
  // A kind stores the memory sizes of its first entry. The others may differ by 1%.
  const isExact = index.entries.find((other) => other.kind === entry.kind) === entry;
  return [
    ["CPUs", cpus],
    ["Nodes", nodes > 1 ? nodes.toLocaleString("en") : ""],
    ["Cores", cores.toLocaleString("en")],
    ...factsOfProcessors({ entry, subdomain }),
    ["Clock", mhz[0] > 0 ? `${[...new Set(mhz)].join("-")} MHz` : ""],
    ["Memory", bytes > 0 ? (isExact ? "" : "about ") + formatSize(bytes) : ""],
    ["Units", unitsOf(entry, leaves) || total],
    ["Identical", alike.length > 0 ? listOf(alike, 0) : ""],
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
 * The percent of the time that each of a core's CPUs was busy, if its host was watched.
 * @type {(core: SVGGraphicsElement) => number[]}
 */
function busyOf(core) {
  const percents = index.busy.get(index.hostOf(placeOf(core)));
  return percents ? cpusOf(core).map((cpu) => percents[cpu] ?? 0) : [];
}

/**
 * A bar along the top of each core, as long as its busiest CPU was busy.
 * @type {(box: SVGGraphicsElement) => void}
 */
function drawBusyBars(box) {
  for (const core of index.busy.size > 0 ? findAll(box, ".core") : []) {
    const faces = [...core.querySelectorAll("rect")].filter((rect) => !rect.matches(".busy"));
    const left = faces[0].x.baseVal.value;
    const right = Math.max(...faces.map((rect) => rect.x.baseVal.value + rect.width.baseVal.value));
    const bar = findAll(core, ".busy")[0] ?? document.createElementNS(picture.namespaceURI, "rect");
    const width = ((right - left - 4) * Math.max(0, ...busyOf(core))) / 100;
    const shape = { class: "busy", x: left + 2, y: faces[0].y.baseVal.value + 2, width, height: 3 };
    for (const [name, value] of Object.entries(shape)) bar.setAttribute(name, `${value}`);
    core.append(bar);
  }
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
  drawBusyBars(fold.box);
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
  byId("results").querySelector("p")?.remove(); // "Nothing matches"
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

/** @type {(place: Match) => SVGGraphicsElement} */
function choose(place) {
  bringToFront(place.entry);
  if (place.chip) {
    chooseChip(place.chip);
    reveal(place.chip);
    return place.chip;
  }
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
  const busy = busyOf(core).map((percent) => `${percent}%`);
  /** @type {Fact} */
  const load = ["Core was busy", busy.length > 0 ? `${busy.join(" and ")} of the time` : ""];
  if (units.length === 1) {
    highlight(core, coresOf(units[0]));
    describe(units[0], [["This core", `CPUs ${cpus}`], load]);
    return;
  }
  const isIdle = core.classList.contains("idle");
  highlight(core, []);
  showDetails(isIdle ? "Idle core" : core.classList.contains("shared") ? "Shared core" : "Core", [
    ["Host", index.hostOf(place)],
    ["CPUs", cpus],
    load,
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
  const lines = (chip.dataset.about ?? "").split("\n");
  highlight(chip, coresOfLeaves(place.entry, leaves));
  showDetails(nameOfChip(chip), [
    ["Host", index.hostOf(place)],
    ...lines.map((line) => /** @type {Fact} */ (line.split(/: (.*)/, 2))),
    ["Units", unitsOf(place.entry, leaves)],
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
 * Each node's devices of that name or port. If none is drawn, the units that have one.
 * @type {(words: string) => Match[]}
 */
function findDevices(words) {
  /** @type {(name: string) => string} */
  const plain = (name) => name.toLowerCase().replaceAll(" ", "");
  /** @type {(name: string) => boolean} */
  const matches = (name) =>
    [name, ...name.split(/[ ,]+/)].some(
      (word) => !/^\d+$/.test(word) && plain(word) === plain(words),
    );
  const chips = findAll(picture, "[data-about]:has(> .gpu, > .nic)").filter((chip) =>
    matches(nameOfChip(chip)),
  );
  const places = chips.map((chip) => ({ ...placeOf(chip), chip }));
  if (places.length === 0) return index.findUsers(matches);
  return index.entries.flatMap((entry) =>
    places.filter((place) => place.entry.fold === entry.fold).map((place) => ({ ...place, entry })),
  );
}

/**
 * Lists the matches, chooses the best, and returns its element.
 * @type {() => SVGGraphicsElement | undefined}
 */
function search() {
  const words = query.value.trim();
  const places = words ? [...index.search(words), ...findDevices(words)] : [];
  const results = byId("results");
  results.replaceChildren();
  if (places.length > 1) results.append(make("h2", "Matches"), listOf(places));
  if (places.length > 0) return choose(places[0]);
  chooseItem(folds[0].box);
  if (words) results.append(make("p", `Nothing matches “${words}”.`));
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
}

picture.setAttribute("role", "tree");
picture.setAttribute("aria-label", "The domains and cores of the job");
findAll(picture, ".legend")[0].setAttribute("aria-hidden", "true");
for (const item of findAll(picture, ITEMS)) {
  item.setAttribute("role", "treeitem");
  item.setAttribute("tabindex", "-1");
  if (item.dataset.cpus) item.setAttribute("aria-label", `Core with CPUs ${item.dataset.cpus}`);
}
document.body.classList.add("live");
byId("busy-help").hidden = index.busy.size === 0;
drawBusyBars(picture);
listen();
chooseItem(folds[0].box);
