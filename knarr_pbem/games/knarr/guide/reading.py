"""The one legal move that a typed phrase means."""

from collections import Counter
from collections.abc import Sequence

from knarr_pbem.games.contract import AmbiguousMove, IllegalMove, MalformedMove, Move
from knarr_pbem.games.knarr import deal, legal, notation, refusals
from knarr_pbem.games.knarr.components import COLOUR, DESTINATIONS, SLOT, VIKINGS, Card
from knarr_pbem.games.knarr.guide import payments, phrases
from knarr_pbem.games.knarr.guide.typed import NotAMove, Wish, understand
from knarr_pbem.games.knarr.notation import Action
from knarr_pbem.games.knarr.state import State
from knarr_pbem.games.knarr.view import View
from knarr_pbem.i18n import _, current_language, fold, ngettext

MAX_MEANINGS = 15


def is_move(text: str) -> bool:
    # Italian for "end", but from anyone else it is small talk.
    if fold(text).strip(".! ") == "fine" and current_language() != "it":
        return False
    try:
        understand(text)
    except MalformedMove as error:
        return not isinstance(error, NotAMove)
    return True


def read(view: View, text: str) -> Move:
    wish = understand(text)
    # A move given in full is the engine's to judge: it may be an `end` after a turn that ended by itself.
    if full := _in_full(wish):
        return notation.parse(full)
    seat = view["seat"]
    if seat is None:
        raise IllegalMove(_("It is not your turn."))
    state = deal.redeal(view, 0)
    meanings = [move for move in legal.moves(state, seat) if _fits(wish, notation.decode(move), state)]
    if not meanings:
        raise IllegalMove(_cause(wish, state, seat))
    if len(meanings) == 1:
        return meanings[0]
    reason = ngettext(
        "“%(text)s” could mean %(num)d move. Say which.",
        "“%(text)s” could mean %(num)d moves. Say which.",
        len(meanings),
        text=" ".join(text.split()),
    )
    raise AmbiguousMove(reason, _likeliest_first(meanings, state, seat)[:MAX_MEANINGS])


def _in_full(wish: Wish) -> str | None:
    """The wish in notation, if it leaves nothing open."""
    match wish.verb:
        case "recruit" if wish.viking in VIKINGS and wish.target in SLOT:
            return notation.recruit(wish.viking, wish.target)
        case "explore" if wish.paid and all(item in VIKINGS for item in wish.paid):
            return notation.explore(wish.target, wish.paid, wish.tokens)
        case "explore" if wish.target and wish.target not in DESTINATIONS:
            return notation.explore(wish.target, (), 1)  # for the parser to refuse, naming the real ones
        case "trade" if wish.bracelets is not None:
            return f"trade {wish.bracelets}"
        case "reserve" if wish.target:
            return f"reserve {wish.target}"
        case "replace" if wish.target in SLOT:
            return f"replace {wish.target}"
        case "discard" if wish.viking in VIKINGS:
            return f"discard {wish.viking}"
        case "pass" | "end":
            return wish.verb
    return None


def _fits(wish: Wish, action: Action, state: State) -> bool:
    if wish.verb != action.verb or (wish.viking and not _is(action.card, wish.viking)):
        return False
    if wish.verb == "explore":
        return wish.target in ("", action.destination) and _pays(wish, action)
    if wish.target == "free":
        return action.slot == COLOUR[action.card]
    return not wish.target or wish.target in (action.slot, state.market[SLOT[action.slot]])


def _is(card: Card, viking: str) -> bool:
    return viking in (card, COLOUR[card])


def _pays(wish: Wish, action: Action) -> bool:
    """Once vikings are named, the payment must be whole: nothing is spent that the player left out."""
    if not wish.paid:
        return wish.tokens in (0, action.tokens)
    colours = Counter(COLOUR.get(item, item) for item in wish.paid)
    return (
        wish.tokens == action.tokens
        and colours == Counter(COLOUR[card] for card in action.cards)
        and Counter(item for item in wish.paid if item in VIKINGS) <= Counter(action.cards)
    )


def _likeliest_first(moves: Sequence[Move], state: State, seat: int) -> list[Move]:
    if moves[0].startswith("explore"):
        return payments.ranked(moves, state.players[seat])
    return sorted(
        moves, key=lambda move: notation.decode(move).slot != COLOUR.get(notation.decode(move).card)
    )


def _cause(wish: Wish, state: State, seat: int) -> str:
    """Why no legal move fits: the engine's reason for the nearest move, wherever there is one."""
    verbs = {move.split()[0] for move in legal.moves(state, seat)}
    if seat in state.to_act and (
        state.phase == "action" or (state.phase, state.bonus) == ("extras", "explore")
    ):
        verbs.add("explore")
    if wish.verb not in verbs:
        return _reason(state, seat, Action(wish.verb, bracelets=1))
    if wish.verb == "explore":
        return _cannot_explore(wish, state, seat)
    if wish.target in VIKINGS and wish.target not in state.market:
        return _("That card is not in the market: %(card)s.", card=phrases.viking(wish.target))
    player = state.players[seat]
    held = player.hand if wish.verb == "recruit" else player.vikings()
    card = next((card for card in held if not wish.viking or _is(card, wish.viking)), wish.viking)
    if card in SLOT and wish.verb == "recruit":
        return _("Your hand has no viking of that colour (%(colour)s).", colour=phrases.colour(card))
    if card in SLOT:
        return _too_few(card)
    # No legal move fits, so a slot that the wish names is one that cannot be paid for.
    slot = next((slot for slot, index in SLOT.items() if wish.target in (slot, state.market[index])), "")
    return _reason(state, seat, Action(wish.verb, card=card, slot=slot))


def _cannot_explore(wish: Wish, state: State, seat: int) -> str:
    player = state.players[seat]
    if not wish.target:
        return _("No destination is within your reach.")
    cards = [item for item in wish.paid if item in VIKINGS]
    if wish.target in legal.within_reach(state, player):
        spare = list((Counter(player.vikings()) - Counter(cards)).elements())
        for colour in (item for item in wish.paid if item in SLOT):
            found = next((card for card in spare if COLOUR[card] == colour), None)
            if found is None:
                return _too_few(colour)
            spare.remove(found)
            cards.append(found)
        if not wish.paid:
            return _(
                "You cannot pay for %(destination)s with exactly %(tokens)s.",
                destination=wish.target,
                tokens=phrases.amount("recruit", wish.tokens),
            )
    nearest = Action("explore", destination=wish.target, cards=tuple(sorted(cards)), tokens=wish.tokens)
    return _reason(state, seat, nearest)


def _too_few(colour: str) -> str:
    return _("Your crew has too few vikings of that colour (%(colour)s).", colour=phrases.colour(colour))


def _reason(state: State, seat: int, illegal: Action) -> str:
    reason = refusals.reason(state, seat, illegal)
    assert reason
    return reason
