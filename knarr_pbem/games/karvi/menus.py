"""The legal moves as a few short lists, the rarer ones behind links."""

from collections.abc import Sequence

from knarr_pbem.games.contract import Move
from knarr_pbem.games.guide import Menu
from knarr_pbem.games.karvi import flow, refusals, sea
from knarr_pbem.games.karvi.choices import choice
from knarr_pbem.games.karvi.prompts import prompt
from knarr_pbem.games.karvi.table import Table
from knarr_pbem.i18n import N_, _

SHORT = 6
ERRANDS = 4
_TITLES = {
    "ring": N_("All spaces ahead"),
    "stop": N_("Rest in the stop area"),
    "sea": N_("All places in reach"),
    "all": N_("All choices"),
    "gold": N_("Spend gold"),
    "discard": N_("Discard two cards for 1 gold"),
}


def menus(t: Table, focus: str) -> list[Menu]:
    legal = flow.legal(t)

    def having(*verbs: str) -> list[Move]:
        return [move for move in legal if move.partition(" ")[0] in verbs]

    further = {"gold": having("gold")}
    if t.state.steps:
        further["all"] = [move for move in legal if move not in further["gold"]]
    else:
        further |= {"ring": having("die"), "stop": having("rest"), "sea": having("sail", "voyage")}
        further["discard"] = having("discard")

    def menu(title: str, moves: Sequence[Move], *keys: str, note: str = "") -> Menu:
        more = [key for key in keys if set(further.get(key, ())) - set(moves)]
        buttons = tuple(choice(t, move.split("; ")) for move in moves)
        return Menu(title, buttons, note, tuple((_(_TITLES[key]), key) for key in more))

    if further.get(focus):
        whole = menu(_(_TITLES[focus]), further[focus])
        return [Menu(whole.title, whole.choices, links=((_("Back to the other choices"), ""),))]
    if t.state.steps:
        return [menu(prompt(t), _shortlist(t, further["all"]), "all", "gold", note=_out_of_reach(t, legal))]
    die = t.state.dice[t.state.die]
    title = _("Move die %(die)s (%(beer)d beer)", die=die.letter, beer=die.beer)
    near = further["ring"][:SHORT]
    found = [
        menu(_("End of the turn"), having("end")),
        menu(title, near + further["stop"] * (len(near) < 2), "ring", "stop"),
        menu(_("Sail"), _errands(t, further["sea"]), "sea"),
        menu(_("Cards and gold"), having("play", "buy"), "gold", "discard"),
    ]
    return [it for it in found if it.choices or it.links]


def _errands(t: Table, voyages: list[Move]) -> list[str]:
    """The nearest places with something to do, each with that deed unless a ship must first be pushed."""
    errands = []
    for move in voyages:
        place = move.split()[1]
        if visits := sea.visits(t, place):
            deed = flow.DECISIONS[visits[0].word].options(t, visits[0])[0]
            errands.append(move if sea.in_the_way(t, place) else f"{move}; {deed}")
    return errands[:ERRANDS]


def _shortlist(t: Table, moves: list[Move]) -> list[Move]:
    if len(moves) <= SHORT + 3:
        return moves
    ranked = sorted(moves, key=lambda move: move.startswith("sail") and not sea.visits(t, move.split()[1]))
    return ranked[:SHORT] + [move for move in ranked[SHORT:] if move in ("skip", "bonus") or "draw" in move]


def _out_of_reach(t: Table, legal: list[Move]) -> str:
    verb = {"do-trade": "trade", "do-raid": "raid"}.get(t.state.steps[-1].word)
    moves = [f"{verb} {tile}" for tile in t.me.collected if verb and tile[0] == verb[0].upper()]
    return " ".join(refusals.explain(t, move) for move in moves if move not in legal)
