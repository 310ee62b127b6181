#!/usr/bin/env python3
"""make_graphs.py FOLDER [SEED]: writes graphs of many kinds, and their table, for bench_graph.

make_graphs.py --one KIND SIZE: prints one graph of about SIZE ranks, in METIS's format.
"""
import itertools
import math
import pathlib
import random
import sys
from collections import Counter, defaultdict


def points(dims):
    return list(itertools.product(*map(range, dims)))


def grid(dims, weights, periodic=(), strides=(1,)):
    """Each further stride is a coarser level of a multigrid solver."""
    number = {point: n for n, point in enumerate(points(dims))}
    edges = Counter()
    for (point, n), stride, axis in itertools.product(number.items(), strides, range(len(dims))):
        if any(at % stride for at in point):
            continue
        at = point[axis] + stride
        if axis in periodic:
            at %= dims[axis]
        other = number.get(point[:axis] + (at,) + point[axis + 1:], n)
        edges[n, other] += max(weights[axis] // stride, 1)
    return len(number), edges


def noisy(graph):
    """Adds the tree of a reduction."""
    count, edges = graph
    for v in range(1, count):
        edges[v, v & (v - 1)] += 1
    return graph


def pencils(rows, columns):
    edges = Counter()
    for (a, b), (c, d) in itertools.combinations(points((rows, columns)), 2):
        if a == c or b == d:
            edges[a * columns + b, c * columns + d] = rows if a == c else columns
    return rows * columns, edges


def unstructured(count, num_dims):
    """Jittered points, of which the nearer ones exchange more."""
    side = round(count ** (1 / num_dims))
    cells = points((side,) * num_dims)
    number = {cell: n for n, cell in enumerate(cells)}
    places = [[at + random.random() for at in cell] for cell in cells]
    steps = [step for step in itertools.product((-1, 0, 1), repeat=num_dims)
             if step > (0,) * num_dims]
    edges = Counter()
    for n, cell in enumerate(cells):
        for step in steps:
            other = number.get(tuple(map(sum, zip(cell, step))), n)
            edges[n, other] = max(int(30 * (1.6 - math.dist(places[n], places[other]))), 0)
    return len(cells), edges


def adaptive(count, num_dims, depth):
    """The leaves of a tree that is refined at a sphere, dealt to ranks along the Morton curve."""
    def leaves(corner, side):
        centre = [(at + side / 2) / 2 ** depth for at in corner]
        if side == 1 or (side < 2 ** depth // 8 and
                         abs(math.dist(centre, [0.4] * num_dims) - 0.3) > 3 * side / 2 ** depth):
            yield corner, side
            return
        for step in points((2,) * num_dims):
            yield from leaves(tuple(at + s * side // 2 for at, s in zip(corner, step)), side // 2)

    found = list(leaves((0,) * num_dims, 2 ** depth))
    rank_of = {leaf: n * count // len(found) for n, leaf in enumerate(found)}
    edges = Counter()
    for (corner, side), rank in rank_of.items():
        for axis, step, scale in itertools.product(range(num_dims), (-1, side), (1, 2, 4)):
            beside = (at + step * (a == axis) for a, at in enumerate(corner))
            leaf = tuple(at - at % (side * scale) for at in beside), side * scale
            edges[rank, rank_of.get(leaf, rank)] += 1
    return count, edges


def shuffled(graph):
    count, edges = graph
    name = random.sample(range(count), count)
    return count, {(name[a], name[b]): weight for (a, b), weight in edges.items()}


def metis_text(graph):
    count, edges = graph
    rows = defaultdict(Counter)
    for (a, b), weight in edges.items():
        if a != b and weight > 0:
            rows[a][b] += weight
            rows[b][a] += weight
    lines = (" ".join(f"{to + 1} {weight}" for to, weight in rows[v].items()) for v in range(count))
    return f"{count} {sum(map(len, rows.values())) // 2} 001\n" + "\n".join(lines) + "\n"


def write_all(folder):
    graphs = [
        ("mesh2d", shuffled(unstructured(1600, 2)), "25*64"),
        ("mesh2d-large", shuffled(unstructured(10000, 2)), "125*80"),
        ("mesh3d", unstructured(1728, 3), "18*96"),
        ("mesh3d-mixed", shuffled(unstructured(4096, 3)), "16*128,32*64"),
        ("amr2d", adaptive(1536, 2, 9), "12*128"),
        ("amr3d", adaptive(2400, 3, 6), "20*56,10*128"),
        ("grid-noise", shuffled(noisy(grid((12, 10, 14), (90, 60, 40)))), "35*48"),
        ("grid-periodic", shuffled(grid((40, 30), (3, 2), (0, 1))), "21*56,24"),
        ("grid4d", shuffled(grid((6, 6, 8, 8), (2, 2, 1, 1), (0, 1, 2, 3))), "36*64"),
        ("multigrid", shuffled(grid((16, 16, 8), (64, 64, 64), (0, 1, 2), (1, 2, 4))), "32*64"),
        ("fft", shuffled(pencils(20, 30)), "10*60"),
        ("fft-odd", shuffled(pencils(18, 32)), "12*48"),
        ("train", shuffled(grid((6, 24, 4), (6, 25, 100), (1, 2))), "72*8"),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    table = "name\tkind\tranks\tnode_sizes\tbest_known\n"
    for name, graph, nodes in graphs:
        (folder / f"{name}.graph").write_text(metis_text(graph))
        table += f"{name}\tmade\t{graph[0]}\t{nodes}\tNA\n"
    (folder / "instances.tsv").write_text(table)


def main(words):
    random.seed(words[1] if len(words) == 2 else 0)
    if len(words) == 3 and words[0] == "--one":
        size = int(words[2])
        kinds = {"mesh": lambda: unstructured(size, 2),
                 "grid": lambda: grid((size // 1000, 40, 25), (4, 2, 1))}
        sys.stdout.write(metis_text(shuffled(kinds[words[1]]())))
    elif len(words) in (1, 2) and not words[0].startswith("-"):
        write_all(pathlib.Path(words[0]))
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
