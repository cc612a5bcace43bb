#!/usr/bin/env python3
"""Time what gamesh does besides playing rounds.

    bench/tasks.py GAMESH [WORD ...]

Words choose the tasks whose names contain one. A figure is the wall time of a
whole process, less that of the same script without the task, best of three each.
The second table gives the cost of a run's options as ratios of medians.
"""

import argparse
import random
import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

import harness
from width import separate, variant

REPEATS = 3
TURNS = 11


class Task(NamedTuple):
    """Statements to time, after others that prepare for them."""

    name: str
    before: str
    statements: str


def market(n: int) -> str:
    """Return a Cournot market of n firms."""
    return variant("market")(n)


def matrix(n: int) -> str:
    """Return a zero-sum game with n strategies each, whose payoffs have been drawn."""
    return f"""
        param A = uniform(-1, 1, {n}, {n})
        player x in simplex({n})
        player y in simplex({n})
        loss x = x @ A @ y
        loss y = -loss(x)
        print A[1, 1]"""


BILINEAR = """
    player x in [-4, 8]
    player y in [-4, 8]
    loss x = x*y
    loss y = -x*y
    start x = 4, y = 4"""


def tasks(folder: Path) -> list[Task]:
    """Return the tasks, which keep their files in the folder."""
    million, bidders = market(10**6), variant("budgets")(1000)
    return [
        Task("compile and run 1: 2 players", BILINEAR, "run 1"),
        Task("compile and run 1: 100 declared one by one", separate(100), "run 1"),
        Task("compile and run 1: 1e6 in a family", million, "run 1"),
        Task("closing statistics: 1e6 firms", f"{million}\nrun 10", "continue 1"),
        Task("closing statistics: 1000 bidders", f"{bidders}\nrun 1000", "continue 1"),
        Task("closing statistics: 1000x1000 matrix", f"{matrix(1000)}\nrun 100", "continue 1"),
        Task("solve: 5 firms", market(5), "solve"),
        Task("solve: 1e5 firms", market(10**5), "solve"),
        Task("solve: 500x500 matrix", matrix(500), "solve"),
        Task("check: 1e6 firms", million, "check"),
        Task("check: 1000 bidders", bidders, "check"),
        Task("check: 3000x3000 matrix", matrix(3000), "check"),
        Task("read: 100 MB", "", f'param A = read("{folder}/table.csv")\nprint sum(A)'),
        Task("save: 1e6 rows", f"{BILINEAR}\nrun 1e6", f'save x, y, gap to "{folder}/trace.csv"'),
        Task("plot: 1e8 rounds", f"{BILINEAR}\nrun 1e8", "plot gap"),
        Task("--json: 1e6 numbers", f"{million}\nprint sum(c)", "print c"),
        Task("--json: a run of 1e6 players", million, "run 10"),
    ]


def write_table(path: Path) -> None:
    """Write about 100 MB of comma-separated numbers."""
    draw = random.Random(1)
    rows = "".join(",".join(f"{draw.random():.7f}" for _ in range(10)) + "\n" for _ in range(1000))
    path.write_text(rows * 1000)


def best(binary: str, script: str) -> float:
    """Return the least wall time of a few runs."""
    return min(harness.gamesh(binary, script).seconds for _ in range(REPEATS))


def ratios(binary: str, game: str, rounds: int) -> tuple[float, float]:
    """Return the cost of default statistics over none, and of `until converged` over a count."""
    scripts = [f"{game}\n{run}" for run in (f'set regret = "off"\nrun {rounds}', f"run {rounds}", f"run {rounds} until converged")]
    # Taking turns keeps a slow spell of the machine from falling on one script.
    turns = [[harness.gamesh(binary, script).seconds for script in scripts] for _ in range(TURNS)]
    off, fixed, until = map(statistics.median, zip(*turns))
    return fixed / off, until / fixed


# Small steps keep these from converging, so that each plays all its rounds.
SLOWLY = "learn all with optda(tau = 1e18)"
RUNS = {
    "options: 2 players": (f"{BILINEAR}\n{SLOWLY}", 20_000_000),
    "options: 100x100 matrix": (f"{matrix(100)}\n{SLOWLY}", 200_000),
    "options: 20 bidders": (f"{variant('budgets')(20)}\n{SLOWLY}", 500_000),
    "options: 1e5 firms": (f"{market(10**5)}\n{SLOWLY}", 5000),
}


def main() -> None:
    """Print both tables."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("gamesh")
    parser.add_argument("words", nargs="*", default=[""])
    args = parser.parse_args()

    def chosen(name: str) -> bool:
        return any(word in name for word in args.words)

    print(f"{'':44}{'ms':>10}\n{'start and stop':44}{best(args.gamesh, '') * 1e3:10.1f}")
    with tempfile.TemporaryDirectory() as folder:
        write_table(Path(folder, "table.csv"))
        for task in tasks(Path(folder)):
            if chosen(task.name):
                seconds = best(args.gamesh, f"{task.before}\n{task.statements}") - best(args.gamesh, task.before)
                print(f"{task.name:44}{seconds * 1e3:10.1f}", flush=True)

    print(f"\n{'':28}{'default / regret off':>22}{'until converged / count':>26}")
    for name, (game, rounds) in RUNS.items():
        if chosen(name):
            default, until = ratios(args.gamesh, game, rounds)
            print(f"{name:28}{default:21.2f}x{until:25.2f}x", flush=True)


if __name__ == "__main__":
    main()
