"""Reach rare positions by real play, so that their logs verify."""

import random

from knarr_pbem import games
from tests.support import tables


def line_to(wanted, players, game=games.DEFAULT, prefer="", **options):
    """A seed and the (seat, move) pairs that lead to a state for which `wanted(rules, state)` holds."""
    title = games.find(game)
    rules = title.rules(title.configure({key: [value] for key, value in options.items()}), title.revision)
    for seed in range(2000):
        chance, state, line = random.Random(seed), rules.setup(players, tables.seed_of(seed)), []
        while seats := rules.to_act(state):
            if wanted(rules, state):
                return seed, line
            legal = sorted(rules.legal(state, seats[0]))
            line.append((seats[0], chance.choice([m for m in legal if m.startswith(prefer)] * 20 + legal)))
            rules.apply(state, *line[-1])
    raise AssertionError("no game reached that position")


def play(service, game_id, line):
    for seat, move in line:
        tables.submit(service, game_id, seat, [move])
