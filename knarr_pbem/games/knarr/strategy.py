"""What the autopilot knows about Knarr."""

from knarr_pbem.games.knarr import mechanics
from knarr_pbem.games.knarr.components import GOAL, INCOME
from knarr_pbem.games.knarr.state import State


def estimate(state: State, seat: int) -> float:
    player = state.players[seat]
    left = max(0, GOAL - max(other.vp for other in state.players)) / GOAL
    trade = mechanics.trade_yield(state.ship, player.destinations, 2)
    crew = sum(len(column) * (1.1 + 0.08 * len(column)) for column in player.crew)
    engine = 3 * INCOME[player.reputation] + 0.7 * player.reputation + 2 * sum(trade.values())
    stock = crew + 1.1 * player.recruits + 0.9 * player.bracelets
    return player.vp + left * engine + min(1, 4 * left) * stock
