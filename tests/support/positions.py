"""Bring a stored game to a rare decision, by searching seeded random play."""

from itertools import count
from random import Random

from knarr_pbem import games
from tests.support import tables


def reach(service, wanted, *, stop_short=False, **options):
    """A four-player game in which `wanted(view)` holds for a seat to act, and the last (seat, move).

    With `stop_short` that last move is left unplayed.
    """
    title = games.find(games.DEFAULT)
    rules = title.rules(title.configure({key: [value] for key, value in options.items()}), title.revision)
    seed, path = next((seed, path) for seed in count() if (path := _search(rules, seed, wanted)))
    game = tables.start(service, (tables.ANN, tables.BO, tables.CY, tables.DI), seed=seed, **options)
    for seat, move in path[:-1] if stop_short else path:
        tables.submit(service, game, seat, [move])
    return game, path[-1]


def _search(rules, seed, wanted):
    assert seed < 200, "no game reached the position"
    state, chance, path = rules.setup(4, tables.seed_of(seed)), Random(seed), []
    # Recruiting whenever possible is what uses up the cards.
    hoarding = seed % 2 == 0
    while (to_act := rules.to_act(state)) and len(path) < 120:
        if path and wanted(rules.view(state, to_act[0])):
            return path
        legal = rules.legal(state, to_act[0])
        recruits = [move for move in legal if move.startswith("recruit") and hoarding]
        path.append((to_act[0], chance.choice(recruits or legal)))
        rules.apply(state, *path[-1])
    return None


def line_to(wanted, players, game=games.DEFAULT, prefer="", **options):
    """A seed and the (seat, move) pairs that lead to a state for which `wanted(rules, state)` holds."""
    title = games.find(game)
    rules = title.rules(title.configure({key: [value] for key, value in options.items()}), title.revision)
    for seed in range(2000):
        chance, state, line = Random(seed), rules.setup(players, tables.seed_of(seed)), []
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


def others_discard(rules, state):
    seats, turn, after = rules.to_act(state), rules.turn(state), rules.copy(state)
    if len(seats) != 2 or turn.seat in seats:
        return False
    for seat in seats:
        rules.apply(after, seat, rules.legal(after, seat)[0])
    return rules.turn(after) == turn._replace(interrupted=False)
