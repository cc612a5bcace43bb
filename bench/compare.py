#!/usr/bin/env python3
"""Time gamesh beside JAX, Numba and NumPy on the same work, in one run.

    micromamba create -y -p DIR -c conda-forge python=3.12 numpy jax numba
    PEER_PYTHON=DIR/bin/python bench/compare.py GAMESH [WORKLOAD ...] [--mean 2 --least 1]

gamesh is timed from outside: (T rounds - 1 round) / (T - 1), best of three each.
Its answer after 200 rounds must match the peers'. Exits 1 below --mean or --least.
"""

import argparse
import math
import statistics
import sys

import harness

ROUNDS = {
    "bilinear": 10_000_000, "matrix10": 1_000_000, "matrix100": 100_000, "matrix1000": 3000,
    "matrix3000": 300, "kelly": 2_000_000, "cournot": 5000, "network": 2000,
    "logistic": 3000, "sweep": 50_000,
}  # fmt: skip
NUMPY_ROUNDS = 10_000  # Its Python loop would take minutes at the longer horizons.


def peer(name: str, workload: str, rounds: int) -> harness.Record:
    """Run one peer on one workload."""
    return harness.peer("peers.py", name, workload, rounds)


def gamesh(binary: str, workload: str, rounds: int) -> tuple[float, float]:
    """Return the wall seconds and the checksum of one whole process."""
    name = workload.rstrip("0123456789")
    params = {"T": rounds} | ({"n": int(workload.removeprefix(name))} if name != workload else {})
    done = harness.gamesh(binary, f'include "games/{name}.game"', params)
    if name == "sweep":
        return done.seconds, sum(row[-1] for row in done.last("table")["rows"])
    return done.seconds, done.last("print")["values"][0]


def main() -> int:
    """Print the table, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("gamesh")
    parser.add_argument("workloads", nargs="*", default=list(ROUNDS))
    parser.add_argument("--mean", type=float, default=0, help="required geometric mean ratio")
    parser.add_argument("--least", type=float, default=0, help="required lowest ratio")
    args = parser.parse_args()

    print(f"{'ns/round':12}{'gamesh':>11}{'jax':>11}{'numba':>11}{'numpy':>11}  best peer / gamesh")
    ratios = {}
    for workload in args.workloads:
        rounds = ROUNDS[workload]
        got, want = gamesh(args.gamesh, workload, 200)[1], peer("numpy", workload, 200)["checksum"]
        if not math.isclose(got, want, rel_tol=1e-8):
            print(f"{workload}: wrong answer {got}, the peers give {want}")
            return 1
        long, short = (min(gamesh(args.gamesh, workload, t)[0] for _ in range(3)) for t in (rounds, 1))
        if long <= short:
            print(f"{workload}: {rounds} rounds took no longer than one, so there is no figure")
            return 1
        ours = (long - short) / (rounds - 1) * 1e9
        horizons = {"jax": rounds, "numba": rounds, "numpy": min(rounds, NUMPY_ROUNDS)}
        theirs = [peer(name, workload, t)["ns_per_round"] for name, t in horizons.items()]
        ratios[workload] = min(theirs) / ours
        print(f"{workload:12}" + "".join(f"{v:11.1f}" for v in (ours, *theirs)) + f"  {ratios[workload]:.2f}x", flush=True)
    mean, worst = statistics.geometric_mean(ratios.values()), min(ratios, key=ratios.get)
    print(f"geometric mean {mean:.2f}x the best peer; lowest {ratios[worst]:.2f}x ({worst})")
    return int(mean < args.mean or ratios[worst] < args.least)


if __name__ == "__main__":
    sys.exit(main())
