"""The workloads of width.py in JAX, each run as one jitted loop in float64.

Usage: width_jax.py WORKLOAD N ROUNDS CHECKED_ROUNDS

Prints one JSON line: ns_per_round, best of three runs of ROUNDS rounds with
compilation excluded, and the checksum after CHECKED_ROUNDS rounds.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from peers import TIMED_RUNS, XLA_FLAGS, table

os.environ.setdefault("XLA_FLAGS", XLA_FLAGS)  # XLA reads them when JAX is imported.

import jax
import jax.numpy as jnp
from jax import Array, lax

jax.config.update("jax_enable_x64", True)

State = Any  # A learner's arrays, in a tuple.


# --------------------------------------------------------------------- sets


class Space(NamedTuple):
    """An action set in a geometry. A learner keeps points in mirror coordinates."""

    origin: Array  # The start.
    settle: Callable[[Array], Array]  # Projects a point that has been stepped from.
    action: Callable[[Array], Array]  # Leaves mirror coordinates.
    square: Callable[[Array], Array]  # The squared dual norm of each entry's player.


def same(x: Array) -> Array:
    """Return x."""
    return x


def row_sum(x: Array) -> Array:
    """Add up each player's entries."""
    return x.sum(axis=-1, keepdims=True)


def box(n: int, start: float, hi: float) -> Space:
    """Return n players on [0, hi]."""
    return Space(jnp.full(n, start), lambda y: jnp.clip(y, 0, hi), same, jnp.square)


def entropic(*shape: int) -> Space:
    """Return simplices along the last axis, kept as logarithms."""
    return Space(jnp.zeros(shape), same, jax.nn.softmax, lambda g: (jnp.ptp(g, axis=-1, keepdims=True) / 2) ** 2)


def level(y: Array, total: float) -> Array:
    """Return the threshold of the projection onto a simplex.

    This is Michelot's iteration, which is several times faster in XLA than sorting.
    """

    def refine(levels: tuple[Array, Array]) -> tuple[Array, Array]:
        kept = y > levels[1]
        return levels[1], jnp.maximum(levels[1], (row_sum(y * kept) - total) / row_sum(kept))

    least = y.max(axis=-1, keepdims=True) - total
    return lax.while_loop(lambda levels: jnp.any(levels[1] > levels[0]), refine, refine((least, least)))[1]


def euclidean(*shape: int) -> Space:
    """Return simplices along the last axis, with the Euclidean projection."""
    return Space(
        jnp.full(shape, 1 / shape[-1]),
        lambda y: jnp.maximum(y - level(y, 1), 0),
        same,
        lambda g: row_sum((g - g.mean(axis=-1, keepdims=True)) ** 2),
    )


# ----------------------------------------------------------------- learners


class Learner(NamedTuple):
    """A rule for one space. Its update also receives what was played, and the round."""

    state: State
    play: Callable[[State], Array]
    update: Callable[[State, Array, Array, Array], State]


def mirror(s: Space, *, optimistic: bool, lazy: bool = False, stabilised: bool = False) -> Learner:
    """Return adaptive mirror descent, or dual averaging if lazy."""

    def play(state: State) -> Array:
        base, last, drift = state
        eta = lax.rsqrt(drift)
        point = s.settle(s.origin - eta * base) if lazy else base
        return s.action(s.settle(point - eta * last) if optimistic else point)

    def update(state: State, g: Array, _x: Array, _t: Array) -> State:
        base, last, drift = state
        grown = drift + s.square(g - last)
        if lazy:
            base = base + g
        elif stabilised:
            base = s.settle(s.origin + jnp.sqrt(drift / grown) * (base - s.origin) - lax.rsqrt(grown) * g)
        else:
            base = s.settle(base - lax.rsqrt(drift) * g)
        return base, g if optimistic else last, grown

    zero = jnp.zeros_like(s.origin)
    return Learner((zero if lazy else s.origin, zero, 1 + s.square(zero)), play, update)


def extragradient(s: Space) -> Learner:
    """Return the adaptive extragradient method."""

    def update(state: State, g: Array, _x: Array, t: Array) -> State:
        _, base, last, drift = state
        even, ahead = t % 2 == 0, s.settle(base - lax.rsqrt(drift) * g)
        return ahead, jnp.where(even, ahead, base), g, drift + even * s.square(g - last)

    zero = jnp.zeros_like(s.origin)
    return Learner((s.origin, s.origin, zero, 1 + zero), lambda state: state[0], update)


def heavy(s: Space) -> Learner:
    """Return the heavy ball of width/heavy.game."""

    def update(state: State, g: Array, x: Array, _t: Array) -> State:
        velocity = 0.5 * state[1] + g
        return s.settle(x - 0.1 * velocity), velocity

    return Learner((s.origin, jnp.zeros_like(s.origin)), lambda state: state[0], update)


def leader(s: Space) -> Learner:
    """Return follow-the-leader on [0, 10]."""

    def update(state: State, g: Array, _x: Array, _t: Array) -> State:
        return jnp.where(state[1] + g < 0, 10.0, 0.0), state[1] + g

    return Learner((s.origin, jnp.zeros_like(s.origin)), lambda state: state[0], update)


def matching(s: Space, *, predictive: bool) -> Learner:
    """Return regret matching+."""

    def play(state: State) -> Array:
        weights = jnp.maximum(state[0] + state[1], 0) if predictive else state[0]
        return jnp.where(weights.sum() > 0, weights / weights.sum(), s.origin)

    def update(state: State, g: Array, x: Array, _t: Array) -> State:
        return jnp.maximum(state[0] + (g @ x - g), 0), g @ x - g

    return Learner((jnp.zeros_like(s.origin),) * 2, play, update)


optda = partial(mirror, optimistic=True, lazy=True)


# -------------------------------------------------------------------- games


class Game(NamedTuple):
    """Players, and their gradients as a function of the round, the data and the actions."""

    learners: Sequence[Learner]
    field: Callable[..., Sequence[Array]]
    data: Any
    checked: int = 1  # How many of the actions the checksum covers.


def total(x: Array) -> Array:
    """Sum over players, each of which differentiates only its own term."""
    return lax.stop_gradient(x.sum(axis=0)) + (x - lax.stop_gradient(x))


def family(learner: Learner, losses: Callable[[Array, Any, Array], Array], data: Any) -> Game:
    """Return a game of one family, from its members' losses."""
    return Game([learner], lambda t, data, x: [jax.grad(lambda x: losses(t, data, x).sum())(x)], data)


def market_losses(_t: Array, c: Array, x: Array) -> Array:
    """Return the losses of width/market.game."""
    return c * x + 0.5 * x**2 - x * (10 - 5 * total(x) / x.size)


def market(rule: Callable[[Space], Learner], n: int) -> Game:
    """Return width/market.game."""
    return family(rule(box(n, 1.0, 10)), market_losses, 2 + table(n, 1)[:, 0])


def seasons(n: int) -> Game:
    """Return width/seasons.game."""

    def losses(t: Array, c: Array, x: Array) -> Array:
        return market_losses(t, c - 2 * jnp.sin(t / 50 + jnp.arange(1, n + 1)), x)

    return family(optda(box(n, 1.0, 10)), losses, 2 + table(n, 1)[:, 0])


def capped(n: int) -> Game:
    """Return width/capped.game."""
    free = market(optda, n)

    def field(t: Array, data: Any, x: Array, cap: Array) -> list[Array]:
        return [free.field(t, data[0], x)[0] + cap @ data[1], 1 - data[1] @ x]

    return Game([*free.learners, optda(box(4, 0.0, np.inf))], field, (free.data, (1 + table(n, 5)[:, 1:].T) / n))


def simplices(geometry: Callable[..., Space], n: int) -> Game:
    """Return width/simplices.game."""
    return family(optda(geometry(n, 8)), lambda _, c, x: x * (c + 4 * total(x) / n + 0.5 * x), 1 + table(n, 8))


def budgets(n: int) -> Game:
    """Return width/budgets.game."""
    space = Space(
        jnp.full((n, 8), 3 / 9), lambda y: jnp.maximum(y - jnp.maximum(level(y, 3), 0), 0), same, lambda g: row_sum(g**2)
    )
    return family(optda(space), lambda _, gain, x: x - gain * x / (1 + total(x) / n), 5 + 4 * table(n, 8))


def balls(n: int) -> Game:
    """Return width/balls.game."""
    space = Space(jnp.zeros((n, 3)), lambda y: y * lax.rsqrt(jnp.maximum(row_sum(y**2), 1)), same, lambda g: row_sum(g**2))
    return family(optda(space), lambda _, target, x: (x - target) ** 2 + (x - total(x) / n) ** 2, 2 * table(n, 3))


def pursuit(rule: Callable[[Space], Learner], geometry: Callable[..., Space], n: int) -> Game:
    """Return width/pursuit.game."""

    def field(_t: Array, a: Array, x: Array, y: Array) -> list[Array]:
        return [a * y + 0.1 * a / n, -a * x]

    return Game([rule(geometry(n))] * 2, field, 2 + table(n, 1)[:, 0], checked=2)


def ragged(n: int) -> Game:
    """Return width/ragged.game."""
    p = np.arange(1, 4 * n + 1)
    origin = np.where(p <= n, p - 1, (p - n - 1) ** 2 // (9 * n)).astype(np.int32)

    def spread(reduce: Callable[..., Array], x: Array) -> Array:
        return reduce(x, origin, n)[origin]

    def softmax(y: Array) -> Array:
        weights = jnp.exp(y - spread(jax.ops.segment_max, y))
        return weights / spread(jax.ops.segment_sum, weights)

    def square(g: Array) -> Array:
        return ((spread(jax.ops.segment_max, g) - spread(jax.ops.segment_min, g)) / 2) ** 2

    def field(_t: Array, data: Any, x: Array) -> list[Array]:
        toll, link = data
        return [toll + 20 * jax.ops.segment_sum(x, link, 50)[link] / n]

    return Game([optda(Space(jnp.zeros(4 * n), same, softmax, square))], field, (1 + table(4 * n, 1)[:, 0], 7 * p % 50))


def tensor(n: int) -> Game:
    """Return width/tensor.game."""
    i, j, k, l, m = np.ogrid[(slice(1, n + 1),) * 5]
    payoffs = [table(11 * n, 6 * n + 5)[i + 3 * j + 7 * k - 1, 5 * l + m + p] for p in range(5)]

    def expected(payoff: Array, *mixes: Array) -> Array:
        return jnp.einsum("ijklm,i,j,k,l,m", payoff, *mixes)

    def field(_t: Array, data: Any, *mixes: Array) -> list[Array]:
        return [jax.grad(expected, argnums=p + 1)(data[p], *mixes) for p in range(5)]

    return Game([optda(entropic(n))] * 5, field, payoffs, checked=5)


def edges(n: int) -> Game:
    """Return width/edges.game."""
    e = np.arange(1, 8 * n + 1)
    head = ((e - 1) ** 3 // (512 * n**2)).astype(np.int32)

    def losses(_t: Array, data: Any, x: Array) -> Array:
        a, head, tail = data
        near = jax.ops.segment_sum(lax.stop_gradient(x)[tail], head, n, indices_are_sorted=True)
        return 0.5 * x**2 - a * x + x * jnp.log(1 + near) / 4

    return family(optda(box(n, 2.5, 5)), losses, (2 + table(n, 1)[:, 0], head, (head + 1 + 7919 * e % (n - 1)) % n))


GAMES: dict[str, Callable[[int], Game]] = {
    "separate": partial(market, optda),  # A JAX user would stack the firms.
    "simplices": partial(simplices, entropic),
    "simplices-euclid": partial(simplices, euclidean),
    "long-simplex": partial(pursuit, optda, entropic),
    "long-simplex-euclid": partial(pursuit, optda, euclidean),
    "budgets": budgets,
    "balls": balls,
    "ragged": ragged,
    "tensor": tensor,
    "edges": edges,
    "constraints": capped,
    "time-varying": seasons,
    "script-learner": partial(market, heavy),
    "optda": partial(market, optda),
    "dsoptmd": partial(market, partial(mirror, optimistic=True, stabilised=True)),
    "optmd": partial(market, partial(mirror, optimistic=True)),
    "md": partial(market, partial(mirror, optimistic=False)),
    "da": partial(market, partial(mirror, optimistic=False, lazy=True)),
    "eg": partial(market, extragradient),
    "ftl": partial(market, leader),
    "omwu": partial(pursuit, partial(mirror, optimistic=True), entropic),
    "rmplus": partial(pursuit, partial(matching, predictive=False), euclidean),
    "prmplus": partial(pursuit, partial(matching, predictive=True), euclidean),
}


def runner(game: Game) -> Callable[[int], float]:
    """Compile the whole run, as a function from its rounds to its checksum."""

    @jax.jit
    def run(rounds: Array, data: Any) -> Array:
        def profile(states: list[State]) -> list[Array]:
            return [learner.play(state) for learner, state in zip(game.learners, states)]

        def step(t: Array, states: list[State]) -> list[State]:
            played = profile(states)
            gradients = game.field(t, data, *played)
            return [learner.update(*rest, t) for learner, *rest in zip(game.learners, states, gradients, played)]

        last = profile(lax.fori_loop(1, rounds, step, [learner.state for learner in game.learners]))
        return sum(jnp.sum(x**2) for x in last[: game.checked])

    data = jax.device_put(game.data)
    return lambda rounds: float(run(rounds, data))


def main() -> None:
    """Run one workload and print the measurements."""
    n, rounds, checked = map(int, sys.argv[2:])
    run = runner(GAMES[sys.argv[1]](n))
    checksum, seconds = run(checked), []
    for _ in range(TIMED_RUNS):
        began = time.perf_counter()
        run(rounds)
        seconds.append(time.perf_counter() - began)
    print(json.dumps({"ns_per_round": min(seconds) / (rounds - 1) * 1e9, "checksum": checksum}))


if __name__ == "__main__":
    main()
