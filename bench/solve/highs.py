"""Time gamesh's solve against SciPy's HiGHS on random zero-sum matrix games.

Usage: python bench/solve/highs.py GAMESH [SIZE ...]

Both get the same matrix. gamesh is timed as a whole process, reading the matrix
included; HiGHS is timed on the call to linprog alone, by each of its methods.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

Array = NDArray[np.float64]
SEEDS = (1, 2, 3)
GAME = """
param A = read("A.csv")
player x in simplex(len(A, 1))
player y in simplex(len(A, 2))
loss x = x @ A @ y
payoff y = x @ A @ y
solve
"""


def clocks() -> Array:
    """Return the wall time, and the CPU time of this process and its children."""
    return np.array([time.perf_counter(), sum(os.times()[:4])])


def gap(a: Array, x: Array, y: Array) -> float:
    """Return what both players together could gain by a best reply."""
    return float((x @ a).max() - (a @ y).min())


def by_gamesh(gamesh: str, a: Array) -> tuple[Array, float]:
    """Return the wall and CPU seconds that gamesh takes, and the gap of its answer."""
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "A.csv"), a, delimiter=",")
        script = Path(folder, "matrix.game")
        script.write_text(GAME)
        start = clocks()
        output = subprocess.run([gamesh, "--json", script], capture_output=True, check=True).stdout
        seconds = clocks() - start
    action = json.loads(output)["action"]
    return seconds, gap(a, np.array(action["x"]), np.array(action["y"]))


def by_highs(method: str, a: Array) -> tuple[Array, float]:
    """Return the same for the programme: minimise v with x @ A <= v, x on the simplex."""
    n, m = a.shape
    replies = np.hstack([a.T, -np.ones((m, 1))])
    total = np.append(np.ones(n), 0)[None]
    bounds = [(0, None)] * n + [(None, None)]
    start = clocks()
    answer = linprog(np.append(np.zeros(n), 1), replies, np.zeros(m), total, [1], bounds, method=method)
    seconds = clocks() - start
    return seconds, gap(a, answer.x[:n], -answer.ineqlin.marginals)


def main(gamesh: str, sizes: list[int]) -> None:
    """Print a row for each size, seed and solver."""
    print(f"{'size':>5} {'seed':>4}  {'solver':<10} {'wall s':>7} {'CPU s':>7} {'gap':>8}")
    for size in sizes:
        for seed in SEEDS:
            a = np.random.default_rng(seed).uniform(-1, 1, (size, size))
            results = {"gamesh": by_gamesh(gamesh, a)}
            results |= {method: by_highs(method, a) for method in ("highs-ds", "highs-ipm")}
            for solver, ((wall, cpu), left) in results.items():
                print(f"{size:>5} {seed:>4}  {solver:<10} {wall:>7.2f} {cpu:>7.2f} {left:>8.1e}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], [int(size) for size in sys.argv[2:]] or [500])
