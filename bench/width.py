#!/usr/bin/env python3
"""Time gamesh on games of many shapes, each at a small and a large size.

    PEER_PYTHON=DIR/bin/python bench/width.py GAMESH [WORKLOAD ...] [--peers 5]

A figure is the time that gamesh reports for the rounds alone, best of three. An
element is an entry of the joint action or, if there are more of those, an edge or
a payoff. The workloads that are slowest per element at the large size are then
timed in JAX, whose answer must match. bench/compare.py says how to install it.
"""

import argparse
import math
import sys
from collections.abc import Callable
from typing import NamedTuple

import harness

SECONDS = 0.15  # What one timed run should take.
CHECKED_ROUNDS = 20  # Few, since early rounds with too long a step magnify rounding.


class Workload(NamedTuple):
    """A script that defines a game of size n and its `checksum`."""

    script: Callable[[int], str]
    sizes: tuple[int, int]
    elements: Callable[[int], int]
    repeatable: bool = True  # Whether another program can get the same numbers.


def variant(game: str, statement: str = "") -> Callable[[int], str]:
    """Return the scripts that give a game of bench/width its size and one more statement."""
    return lambda n: f'include "width/{game}.game"\nparam n = {n}\n{statement}'


def separate(n: int) -> str:
    """Return the market of width/market.game with each firm declared by itself."""
    firms = range(1, n + 1)
    lines = ["let u(a, b) = sin(12.9898*a + 78.233*b + 0.37*a*b)"]
    lines.append(f"let price = 10 - 5*({' + '.join(f'x{i}' for i in firms)})/{n}")
    for i in firms:
        lines.append(f"player x{i} in [0, 10]\nstart x{i} = 1")
        lines.append(f"loss x{i} = (2 + u({i}, 1))*x{i} + 0.5*x{i}^2 - x{i}*price")
    lines.append(f"let checksum = {' + '.join(f'x{i}^2' for i in firms)}")
    return "\n".join(lines)


def market(statement: str, game: str = "market") -> Workload:
    """Return a workload with one number for each of n firms."""
    return Workload(variant(game, statement), (10, 100_000), lambda n: n)


def pursuit(learner: str) -> Workload:
    """Return a workload of two simplices with n entries each."""
    return Workload(variant("pursuit", f"learn all with {learner}"), (10, 50_000), lambda n: 2 * n)


EUCLID = 'optda(geometry = "euclid")'
WORKLOADS = {
    "separate": Workload(separate, (10, 100), lambda n: n),
    "simplices": Workload(variant("simplices"), (10, 10_000), lambda n: 8 * n),
    "simplices-euclid": Workload(variant("simplices", f"learn all with {EUCLID}"), (10, 10_000), lambda n: 8 * n),
    "long-simplex": pursuit("optda"),
    "long-simplex-euclid": pursuit(EUCLID),
    "budgets": Workload(variant("budgets"), (10, 10_000), lambda n: 8 * n),
    "balls": Workload(variant("balls"), (10, 30_000), lambda n: 3 * n),
    "ragged": Workload(variant("ragged"), (10, 25_000), lambda n: 4 * n),
    "tensor": Workload(variant("tensor"), (3, 10), lambda n: 5 * n**5),
    "edges": Workload(variant("edges"), (10, 20_000), lambda n: 8 * n),
    "constraints": market("", "capped"),
    "time-varying": market("", "seasons"),
    "noise": market("set noise = 0.1")._replace(repeatable=False),
    "script-learner": market("", "heavy"),
    **{name: market(f"learn all with {name}") for name in ("optda", "dsoptmd", "optmd", "md", "da", "eg", "ftl")},
    **{name: pursuit(name) for name in ("omwu", "rmplus", "prmplus")},
}


def play(binary: str, workload: Workload, n: int, rounds: int) -> harness.Outcome:
    """Run a workload for that many rounds."""
    return harness.gamesh(binary, f'{workload.script(n)}\nset regret = "off"\nrun {rounds}\nprint checksum')


def measure(binary: str, workload: Workload, n: int) -> tuple[float, int]:
    """Return the nanoseconds that a round takes, and how many rounds were timed."""
    rounds = max(10, 2_000_000 // max(workload.elements(n), 50))
    rounds = max(rounds, round(rounds * SECONDS / play(binary, workload, n, rounds).last("run")["seconds"]))
    runs = [play(binary, workload, n, rounds).last("run") for _ in range(3)]
    return min(run["seconds"] / run["rounds"] for run in runs) * 1e9, rounds


def beside_jax(binary: str, name: str, n: int, ours: float, rounds: int) -> bool:
    """Print one row of the comparison, and report whether the answers match."""
    got = play(binary, WORKLOADS[name], n, CHECKED_ROUNDS).last("print")["values"][0]
    theirs = harness.peer("width_jax.py", name, n, max(CHECKED_ROUNDS, rounds // 4), CHECKED_ROUNDS)
    if not math.isclose(got, theirs["checksum"], rel_tol=1e-8):
        print(f"{name}: wrong answer {got}, JAX gives {theirs['checksum']}")
        return False
    jax = theirs["ns_per_round"]
    print(f"{name:20}{n:8}{ours:13.1f}{jax:13.1f}  {jax / ours:.2f}x", flush=True)
    return True


def main() -> int:
    """Print both tables, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("gamesh")
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--peers", type=int, default=5, help="how many of the slowest to time in JAX")
    args = parser.parse_args()
    if unknown := set(args.workloads) - set(WORKLOADS):
        parser.error(f"no workload {min(unknown)}; there are {', '.join(WORKLOADS)}")

    print(f"{'':20}" + f"{'n':>8}{'ns/round':>13}{'ns/element':>12}" * 2)
    timings: dict[str, dict[int, tuple[float, int]]] = {}
    per_element: dict[str, float] = {}
    for name in args.workloads:
        workload, row = WORKLOADS[name], f"{name:20}"
        timings[name] = {n: measure(args.gamesh, workload, n) for n in workload.sizes}
        for n, (ns, _) in timings[name].items():
            per_element[name] = ns / workload.elements(n)
            row += f"{n:8}{ns:13.1f}{per_element[name]:12.2f}"
        print(row, flush=True)

    comparable = [name for name in args.workloads if WORKLOADS[name].repeatable]
    slowest = sorted(comparable, key=per_element.__getitem__, reverse=True)[: args.peers]
    if slowest:
        print(f"\n{'ns/round':20}{'n':>8}{'gamesh':>13}{'jax':>13}  jax / gamesh")
    matches = [beside_jax(args.gamesh, name, n, *timing) for name in slowest for n, timing in timings[name].items()]
    return int(not all(matches))


if __name__ == "__main__":
    sys.exit(main())
