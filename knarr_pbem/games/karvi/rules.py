"""Karvi behind the game contract."""

from collections.abc import Sequence
from functools import cached_property
from random import Random

from knarr_pbem.games.contract import Event, IllegalMove, Json, Move, Result, Rules, Turn
from knarr_pbem.games.karvi import flow, foresight, notation, policy, refusals, scoring, views
from knarr_pbem.games.karvi import state as states
from knarr_pbem.games.karvi.components import Components
from knarr_pbem.games.karvi.deal import deal
from knarr_pbem.games.karvi.guide import KarviGuide
from knarr_pbem.games.karvi.state import State
from knarr_pbem.games.karvi.table import Table
from knarr_pbem.games.karvi.views import View
from knarr_pbem.i18n import _


class KarviRules(Rules[State, View]):
    closing_move = "end"

    def __init__(self, components: Components) -> None:
        self.components = components
        self._places = {place for chart in components.maps.values() for place in chart.places}

    @cached_property
    def guide(self) -> KarviGuide:
        return KarviGuide(self, self.components)

    def setup(self, players: int, seed: bytes) -> State:
        return deal(self.components, players, seed)

    def to_act(self, state: State) -> tuple[int, ...]:
        return () if state.over else (state.dice[state.die].seat,)

    def turn(self, state: State) -> Turn:
        return Turn(state.turn, state.dice[state.die].seat)

    def legal(self, state: State, seat: int) -> Sequence[Move]:
        return flow.legal(Table(self.components, state)) if seat in self.to_act(state) else []

    def parse(self, text: str) -> Move:
        return notation.parse(text, self._places)

    def apply(self, state: State, seat: int, move: Move) -> list[Event]:
        if state.over:
            raise IllegalMove(_("The game is over."))
        table = Table(self.components, state)
        if seat != table.seat:
            raise IllegalMove(_("It is not your turn: the owner of the rearmost die acts."))
        if not flow.is_legal(table, move):
            raise IllegalMove(refusals.explain(table, self.parse(move)))
        flow.make(table, move)
        return table.events

    def advance(self, state: State, seat: int, move: Move) -> None:
        flow.make(Table(self.components, state), move)

    def view(self, state: State, seat: int | None, *, open_hands: bool = False) -> View:
        return views.view(state, seat, open_hands=open_hands)

    def result(self, state: State) -> Result | None:
        return scoring.result(state) if state.over else None

    def copy(self, state: State) -> State:
        return state.copy()

    def dump(self, state: State) -> Json:
        return states.dump(state)

    def load(self, data: Json) -> State:
        return states.load(data)

    def redeal(self, view: View, seed: int) -> State:
        return views.redeal(self.components, view, seed)

    def standing(self, state: State, seat: int) -> tuple[int, ...]:
        player = state.players[seat]
        held = player.fur + player.silver + player.gold + player.provisions
        return (player.score, player.strength + len(player.trades) ** 2, held)

    def conceal(self, move: Move) -> str:
        return notation.conceal(move)

    def imagine_turn(self, view: View) -> View | None:
        return foresight.imagine_turn(self.components, view)

    def relies_on(self, view: View, moves: Sequence[Move]) -> Json:
        return foresight.relies_on(self.components, view, moves)

    def estimate(self, state: State, seat: int) -> float:
        return policy.estimate(Table(self.components, state, seat))

    def candidates(self, state: State, seat: int) -> Sequence[Move]:
        return policy.candidates(Table(self.components, state)) if seat in self.to_act(state) else []

    def gist(self, moves: Sequence[Move]) -> frozenset[str]:
        return policy.gist(moves)

    def quick_move(self, state: State, seat: int, chance: Random) -> Move:
        return policy.quick_move(Table(self.components, state), chance)
