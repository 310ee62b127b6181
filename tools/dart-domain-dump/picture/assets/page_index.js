// Looking up units, hosts and tags in what page_data.c wrote. Nothing here touches the document.
/* exported Index, contract, expand, matcherOfHosts */

/**
 * A domain that is not a leaf. All entries of a kind share it. Unknown figures are -1.
 * @typedef {object} Subdomain
 * @property {string} scope
 * @property {string} suffix What its tag adds to the entry's.
 * @property {number} parent The index of its parent, or -1.
 * @property {number} host An index into the entry's hosts.
 * @property {number} nodes
 * @property {number} units
 * @property {number} cores
 * @property {[number, number]} mhz
 * @property {number} bytes
 * @property {number} firstLeaf Its own leaves come first, and then those of its descendants.
 * @property {number} numLeaves Its own leaves.
 * @property {string} cpus
 * @property {string} labels The last components of its leaves' tags, by ascending unit id.
 * @property {{name: string, coreType: string, cpusEach: [number, number]} | null} processors
 */
/**
 * `threads` are those that it runs, or 0 if that is unknown.
 * @typedef {[cpus: string, threads: number, threadLimit: number, cores: number, weight: number,
 *            ...devices: string[]]} Binding
 */
/**
 * What dart-watch saw of a unit. The four shares are from 0 to 1, or -1 if unknown.
 * @typedef {[name: string, pid: number, seconds: number, crowded: number, contended: number,
 *            throttled: number, remote: number, neighbours: string]} Watched
 */
/** @typedef {{subdomains: Subdomain[], bindings: Binding[]}} Kind */
/**
 * @typedef {[tag: string, parent: number, kind: number, fold: number, lowestUnit: number,
 *            pattern: number, name: string, ...hosts: string[]]} Row
 */
/**
 * @typedef {{kinds: Kind[], entries: Row[], patterns: string[], watched: Watched[],
 *            busy: [host: string, percentByCpu: number[]][]}} Data
 */
/**
 * A node, or a domain above the nodes.
 * @typedef {object} Entry
 * @property {string} tag
 * @property {Entry | undefined} parent
 * @property {Kind} kind
 * @property {number} fold The box that represents it, or -1.
 * @property {number} lowestUnit
 * @property {number} pattern An index into `patterns`: each leaf's unit id, minus the lowest.
 * @property {string} name
 * @property {string[]} hosts
 */
/**
 * Any domain. For a unit, `leaf` is its index, and `subdomain` is its parent.
 * @typedef {{entry: Entry, subdomain: number, leaf?: number}} Place
 */

/**
 * @param {string} list Such as "0-3,8-14:2".
 * @returns {number[]}
 */
function expand(list) {
  const numbers = [];
  for (const range of list ? list.split(",") : []) {
    const bounds = range.split(/[-:]/).map(Number);
    const [first, last = bounds[0], stride = 1] = bounds;
    for (let number = first; number <= last; number += stride) numbers.push(number);
  }
  return numbers;
}

/**
 * The inverse of expand. It sorts the numbers, and stops after `most` ranges.
 * @param {number[]} numbers
 * @param {number} most
 * @returns {string}
 */
function contract(numbers, most) {
  const ids = [...numbers].sort((a, b) => a - b);
  const ranges = [];
  for (let first = 0, end = 0; first < ids.length; first = end) {
    if (ranges.length === most) return `${ranges},...`;
    const stride = ids[first + 1] - ids[first];
    for (end = first + 1; ids[end] - ids[end - 1] === stride; ) end++;
    if (stride > 1 && end - first < 3) end = first + 1;
    const rest = stride > 1 ? `-${ids[end - 1]}:${stride}` : `-${ids[end - 1]}`;
    ranges.push(ids[first] + (end - first > 1 ? rest : ""));
  }
  return ranges.join();
}

/**
 * A test for the names in a host list, such as "login,node[10-12,15]". Leading zeros do not count.
 * @type {(list: string) => (name: string) => boolean}
 */
function matcherOfHosts(list) {
  // By the text around the numbers, so that a long list takes one lookup for each name.
  /** @type {Map<string, number[][][][]>} */
  const shapes = new Map();
  const numbers = /\d*\[[\d,-]+\]\d*|\d+/g;
  for (const item of list.toLowerCase().match(/(?:\[[\d,-]+\]|[^,\s])+/g) ?? []) {
    const shape = item.replace(numbers, "0");
    const ranges = (item.match(numbers) ?? []).map((number) => {
      const [before, inside = "", after = ""] = number.split(/[[\]]/);
      return inside.split(",").map((range) => range.split("-").map((n) => +(before + n + after)));
    });
    if (!shapes.get(shape)?.push(ranges)) shapes.set(shape, [ranges]);
  }
  return (name) => {
    const own = (name.match(/\d+/g) ?? []).map(Number);
    return (shapes.get(name.toLowerCase().replace(/\d+/g, "0")) ?? []).some((ranges) =>
      own.every((n, i) => ranges[i].some(([first, last = first]) => n >= first && n <= last)),
    );
  };
}

class Index {
  /** @param {Data} data */
  constructor(data) {
    this.patterns = data.patterns;
    this.watched = data.watched;
    this.busy = new Map(data.busy);
    /** @type {number[][]} */
    this.offsets = [];
    /** @type {Entry[]} */
    this.entries = [];
    for (const [tag, parent, kind, fold, lowestUnit, pattern, name, ...hosts] of data.entries)
      this.entries.push({
        tag,
        parent: this.entries[parent],
        kind: data.kinds[kind],
        fold,
        lowestUnit,
        pattern,
        name,
        hosts: hosts.length > 0 ? hosts : [name],
      });
    /** There are several after --split. */
    this.roots = this.entries.filter((entry) => !entry.parent);
  }

  /** @type {(entry: Entry) => number[]} */
  offsetsOf(entry) {
    return (this.offsets[entry.pattern] ??= expand(this.patterns[entry.pattern]));
  }

  /** @type {(entry: Entry, leaf: number) => number} */
  unitAt(entry, leaf) {
    return entry.lowestUnit + this.offsetsOf(entry)[leaf];
  }

  /** @type {(entry: Entry, leaf: number) => Place} */
  placeOfLeaf(entry, leaf) {
    const { subdomains } = entry.kind;
    const subdomain = subdomains.findIndex((each) => leaf < each.firstLeaf + each.numLeaves);
    return { entry, subdomain, leaf };
  }

  /**
   * A subdomain's own leaves, by ascending unit id.
   * @type {(entry: Entry, subdomain: number) => number[]}
   */
  leavesOf(entry, subdomain) {
    const { firstLeaf, numLeaves } = entry.kind.subdomains[subdomain];
    const offsets = this.offsetsOf(entry);
    return Array.from({ length: numLeaves }, (_, i) => firstLeaf + i).sort(
      (a, b) => offsets[a] - offsets[b],
    );
  }

  /** @type {(place: Place) => string} */
  tagOf({ entry, subdomain, leaf }) {
    const { suffix, labels } = entry.kind.subdomains[subdomain];
    if (leaf === undefined || !labels) return entry.tag + suffix;
    return `${entry.tag}${suffix}.${expand(labels)[this.leavesOf(entry, subdomain).indexOf(leaf)]}`;
  }

  /** @type {(place: Place) => string} */
  hostOf({ entry, subdomain }) {
    return subdomain === 0 ? entry.name : entry.hosts[entry.kind.subdomains[subdomain].host];
  }

  /**
   * The units that may run on any of some CPUs of a subdomain's host.
   * @type {(place: Place, cpus: number[]) => Place[]}
   */
  unitsOn({ entry, subdomain }, cpus) {
    const { subdomains, bindings } = entry.kind;
    return bindings
      .map((_, leaf) => leaf)
      .filter((leaf) => expand(bindings[leaf][0]).some((cpu) => cpus.includes(cpu)))
      .map((leaf) => this.placeOfLeaf(entry, leaf))
      .filter((place) => subdomains[place.subdomain].host === subdomains[subdomain].host);
  }

  /** @type {(units: number[]) => Place[]} */
  findUnits(units) {
    const wanted = new Set(units);
    /** @type {Place[]} */
    const places = [];
    for (const entry of this.entries)
      this.offsetsOf(entry).forEach((offset, leaf) => {
        if (wanted.has(entry.lowestUnit + offset)) places.push(this.placeOfLeaf(entry, leaf));
      });
    return places;
  }

  /**
   * The units that have a device whose name passes a test.
   * @type {(matches: (name: string) => boolean) => Place[]}
   */
  findUsers(matches) {
    return this.entries.flatMap((entry) =>
      entry.kind.bindings.flatMap(([, , , , , ...devices], leaf) =>
        devices.some(matches) ? [this.placeOfLeaf(entry, leaf)] : [],
      ),
    );
  }

  /** @type {(tag: string) => Place[]} */
  findTag(tag) {
    const cut = tag.lastIndexOf(".");
    /** @type {Place[]} */
    const places = [];
    for (const entry of this.entries.filter((entry) => tag.startsWith(entry.tag)))
      entry.kind.subdomains.forEach(({ suffix, labels }, subdomain) => {
        if (entry.tag + suffix === tag) places.push({ entry, subdomain });
        if (entry.tag + suffix !== tag.slice(0, cut)) return;
        const rank = expand(labels).map(String).indexOf(tag.slice(cut + 1));
        if (rank >= 0)
          places.push({ entry, subdomain, leaf: this.leavesOf(entry, subdomain)[rank] });
      });
    return places;
  }

  /**
   * Nodes, cards and switches whose names pass a test.
   * @type {(matches: (name: string) => boolean) => Place[]}
   */
  findName(matches) {
    /** @type {Place[]} */
    const places = [];
    for (const entry of this.entries) {
      const { subdomains } = entry.kind;
      const borrowsName = ["global", "group"].includes(subdomains[0].scope) && !subdomains[0].cpus;
      if (!borrowsName && matches(entry.name)) places.push({ entry, subdomain: 0 });
      entry.hosts.forEach((name, host) => {
        if (name === entry.name || !matches(name)) return;
        const subdomain = subdomains.findIndex(
          (each) => each.host === host && each.scope !== "node",
        );
        if (subdomain >= 0) places.push({ entry, subdomain });
      });
    }
    return places;
  }

  /**
   * Exact matches of a unit id, tag or name come first, then names that contain the query, and then
   * those that it lists. A tag may have a dot too many or too few.
   * @type {(query: string) => Place[]}
   */
  search(query) {
    const words = query.toLowerCase();
    const id = /^(?:unit|rank)?\s*(\d+)$/.exec(words.replaceAll(",", ""));
    const isTag = /^[\d.]+$/.test(query) && query.includes(".");
    const places = [
      ...(id ? this.findUnits([Number(id[1])]) : []),
      ...(isTag ? this.findTag(`.${query.split(".").filter(Boolean).join(".")}`) : []),
      ...this.findName((name) => name === query),
      ...this.findName((name) => name !== query && name.toLowerCase() === words),
      ...this.findName((name) => name.length > words.length && name.toLowerCase().includes(words)),
    ];
    return places.length > 0 ? places : this.findName(matcherOfHosts(query));
  }
}
