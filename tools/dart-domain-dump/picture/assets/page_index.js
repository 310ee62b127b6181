// Looking up units, hosts and tags in what page_data.c wrote. Nothing here touches the document.
/* exported Index, contract, expand */

/**
 * A domain that is no leaf, of any entry of a kind. Unknown figures are -1.
 * @typedef {object} Room
 * @property {string} scope
 * @property {string} suffix What its tag adds to the entry's.
 * @property {number} parent A room, or -1.
 * @property {number} host Among the entry's hosts.
 * @property {number} nodes
 * @property {number} units
 * @property {number} cores
 * @property {[number, number]} mhz
 * @property {number} bytes
 * @property {number} firstSlot Its own leaves come first, and then those of the rooms within it.
 * @property {number} numSlots Its own leaves.
 * @property {string} cpus
 * @property {string} labels The ends of its leaves' tags, by ascending unit id.
 */
/**
 * @typedef {[cpus: string, threads: number, cores: number, weight: number,
 *            ...devices: string[]]} Seat
 */
/** @typedef {{rooms: Room[], seats: Seat[]}} Kind */
/**
 * @typedef {[tag: string, parent: number, kind: number, fold: number, lowestUnit: number,
 *            pattern: number, name: string, ...hosts: string[]]} Row
 */
/** @typedef {{kinds: Kind[], entries: Row[], patterns: string[]}} Data */
/**
 * A node, or a domain above the nodes.
 * @typedef {object} Entry
 * @property {string} tag
 * @property {Entry | undefined} parent
 * @property {Kind} kind
 * @property {number} fold The box that stands for it, or -1.
 * @property {number} lowestUnit
 * @property {number} pattern Of each slot's unit id, less the lowest.
 * @property {string} name
 * @property {string[]} hosts
 */
/**
 * Any domain. It has a slot if it is a unit, which is then a leaf of the room.
 * @typedef {{entry: Entry, room: number, slot?: number}} Place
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
 * The inverse of expand, but that it sorts, and stops after `most` ranges.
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

class Index {
  /** @param {Data} data */
  constructor(data) {
    this.patterns = data.patterns;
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
  }

  /** @type {(entry: Entry) => number[]} */
  offsetsOf(entry) {
    return (this.offsets[entry.pattern] ??= expand(this.patterns[entry.pattern]));
  }

  /** @type {(entry: Entry, slot: number) => number} */
  unitAt(entry, slot) {
    return entry.lowestUnit + this.offsetsOf(entry)[slot];
  }

  /** @type {(entry: Entry, slot: number) => Place} */
  placeOfSlot(entry, slot) {
    const room = entry.kind.rooms.findIndex((each) => slot < each.firstSlot + each.numSlots);
    return { entry, room, slot };
  }

  /**
   * A room's own leaves, by ascending unit id.
   * @type {(entry: Entry, room: number) => number[]}
   */
  leavesOf(entry, room) {
    const { firstSlot, numSlots } = entry.kind.rooms[room];
    const offsets = this.offsetsOf(entry);
    return Array.from({ length: numSlots }, (_, i) => firstSlot + i).sort(
      (a, b) => offsets[a] - offsets[b],
    );
  }

  /** @type {(place: Place) => string} */
  tagOf({ entry, room, slot }) {
    const { suffix, labels } = entry.kind.rooms[room];
    if (slot === undefined || !labels) return entry.tag + suffix;
    return `${entry.tag}${suffix}.${expand(labels)[this.leavesOf(entry, room).indexOf(slot)]}`;
  }

  /** @type {(place: Place) => string} */
  hostOf({ entry, room }) {
    return room === 0 ? entry.name : entry.hosts[entry.kind.rooms[room].host];
  }

  /**
   * The units that may run on any of some CPUs of a room's host.
   * @type {(place: Place, cpus: number[]) => Place[]}
   */
  unitsOn({ entry, room }, cpus) {
    const { rooms, seats } = entry.kind;
    return seats
      .map((_, slot) => slot)
      .filter((slot) => expand(seats[slot][0]).some((cpu) => cpus.includes(cpu)))
      .map((slot) => this.placeOfSlot(entry, slot))
      .filter((place) => rooms[place.room].host === rooms[room].host);
  }

  /** @type {(unit: number) => Place[]} */
  findUnit(unit) {
    return this.entries.flatMap((entry) => {
      const slot = this.offsetsOf(entry).indexOf(unit - entry.lowestUnit);
      return slot < 0 ? [] : [this.placeOfSlot(entry, slot)];
    });
  }

  /** @type {(tag: string) => Place[]} */
  findTag(tag) {
    const cut = tag.lastIndexOf(".");
    /** @type {Place[]} */
    const places = [];
    for (const entry of this.entries.filter((entry) => tag.startsWith(entry.tag)))
      entry.kind.rooms.forEach(({ suffix, labels }, room) => {
        if (entry.tag + suffix === tag) places.push({ entry, room });
        if (entry.tag + suffix !== tag.slice(0, cut)) return;
        const rank = expand(labels).map(String).indexOf(tag.slice(cut + 1));
        if (rank >= 0) places.push({ entry, room, slot: this.leavesOf(entry, room)[rank] });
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
      const { rooms } = entry.kind;
      const borrowsName = ["global", "group"].includes(rooms[0].scope) && !rooms[0].cpus;
      if (!borrowsName && matches(entry.name)) places.push({ entry, room: 0 });
      entry.hosts.forEach((name, host) => {
        if (name === entry.name || !matches(name)) return;
        const room = rooms.findIndex((room) => room.host === host && room.scope !== "node");
        if (room >= 0) places.push({ entry, room });
      });
    }
    return places;
  }

  /**
   * A unit id, tag or whole name comes first, and then the names that hold the query.
   * @type {(query: string) => Place[]}
   */
  search(query) {
    const words = query.toLowerCase();
    const id = /^(?:unit|rank)?\s*(\d+)$/.exec(words.replaceAll(",", ""));
    return [
      ...(id ? this.findUnit(Number(id[1])) : []),
      ...(query.startsWith(".") ? this.findTag(query) : []),
      ...this.findName((name) => name === query),
      ...this.findName((name) => name !== query && name.toLowerCase() === words),
      ...this.findName((name) => name.length > words.length && name.toLowerCase().includes(words)),
    ];
  }
}
