"""Random play on one core, listing the legal moves each time, beside catanatron in the same run.

python benchmarks/engine.py [--seconds 10] [--profile]
"""

import argparse
import cProfile
import importlib.util
import itertools
import pstats
import time
from collections.abc import Callable
from functools import partial
from random import Random

from knarr_pbem import games
from knarr_pbem.games.contract import AnyRules

TARGET_RATE = 50_000
TARGET_RATIO = 2.5
PLAYERS = 4
# Moves between two readings of the clock.
BATCH = 5000

# Plays the game with this number, set-up included, and returns how many moves it took.
Player = Callable[[int], int]


def play_ours(rules: AnyRules, number: int) -> int:
    """Through `apply`, which checks each move and builds its events, as the service does."""
    chance = Random(number)
    state = rules.setup(PLAYERS, number.to_bytes(32, "big"))
    moves = 0
    while seats := rules.to_act(state):
        rules.apply(state, seats[0], chance.choice(rules.legal(state, seats[0])))
        moves += 1
    return moves


def play_catanatron(number: int) -> int:
    from catanatron import Color, Game, RandomPlayer  # type: ignore[import-untyped]

    game = Game([RandomPlayer(colour) for colour in list(Color)[:PLAYERS]], seed=number)
    game.play()
    return len(game.state.actions)


def rates(engines: dict[str, Player], seconds: float) -> dict[str, float]:
    """Moves for each second of CPU time. The engines take turns, so that load weighs on all alike."""
    moves, spent = dict.fromkeys(engines, 0), dict.fromkeys(engines, 0.0)
    numbers = itertools.count(1)
    while min(spent.values()) < seconds:
        name = min(spent, key=spent.__getitem__)
        started, goal = time.process_time(), moves[name] + BATCH
        while moves[name] < goal:
            moves[name] += engines[name](next(numbers))
        spent[name] += time.process_time() - started
    return {name: moves[name] / spent[name] for name in engines}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5, help="CPU time for each engine")
    parser.add_argument("--profile", action="store_true", help="also show where the default game's time goes")
    arguments = parser.parse_args()
    if not arguments.seconds > 0:
        parser.error("--seconds must be more than 0")

    engines: dict[str, Player] = {}
    for game in map(games.find, games.names()):
        engines[game.name] = partial(play_ours, game.rules(game.configure({}), game.revision))
    if importlib.util.find_spec("catanatron"):
        engines["catanatron"] = play_catanatron
    measured = rates(engines, arguments.seconds)
    baseline = measured.get("catanatron")
    for name, rate in measured.items():
        ratio = f"  {rate / baseline:.2f} x catanatron" if baseline else ""
        print(f"{name:<11}{rate:>9,.0f} moves a second{ratio}")
    print(f"Targets for {games.DEFAULT}: {TARGET_RATE:,} moves a second, and {TARGET_RATIO} x catanatron.")
    if not baseline:
        print("catanatron is not installed, so there is no ratio: pip install '.[bench]'")

    if arguments.profile:
        with cProfile.Profile() as profile:
            for number in range(200):
                engines[games.DEFAULT](number)
        pstats.Stats(profile).strip_dirs().sort_stats("tottime").print_stats(12)


if __name__ == "__main__":
    main()
