"""A seat's notice as a draft. Everything here runs inside the reader's language, outside any transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

from jinja2 import TemplateNotFound

from knarr_pbem.games.contract import Move
from knarr_pbem.i18n import _, duration, listing, moment, ngettext, pgettext
from knarr_pbem.log import story
from knarr_pbem.log.entries import BY_A_PERSON
from knarr_pbem.log.story import Told
from knarr_pbem.mail import proofs
from knarr_pbem.mail.drafts import Code, Draft, Offer, Standing, Story
from knarr_pbem.mail.letters import Button
from knarr_pbem.play.chat import Said
from knarr_pbem.play.pace import HOUR
from knarr_pbem.play.service import Service
from knarr_pbem.play.sight import SeatFacts, Sight
from knarr_pbem.store.tables.mail import Notice
from knarr_pbem.templating import environment

# The kinds that bring suggested turns, if the seat must decide.
OFFERING = ("turn", "reminder", "nudge", "extended", "answer")
MOST_NEWS, MOST_CHAT = 60, 50


@dataclass(frozen=True)
class Scene:
    """All that one mail may tell its reader."""

    service: Service
    notice: Notice
    sight: Sight
    subject: str
    seat_url: str
    zone: str | None
    news: Sequence[Told]  # since the reader's last turn
    entry: Told | None  # the one that the notice names
    chat: Sequence[Said]
    has_moved: bool
    timeouts: int
    seed: str | None  # once the game is over

    @property
    def you(self) -> SeatFacts:
        assert self.sight.you is not None
        return self.sight.you

    def when(self, at: datetime) -> str:
        return moment(at, self.zone, seconds=self.sight.pace.turn < HOUR)

    def draft(self, headline: str, *lead: str, button: str = "") -> Draft:
        sight = self.sight
        return Draft(
            subject=self.subject,
            banner=sight.game.title,
            headline=headline,
            lead=list(lead),
            button=Button(button or _("Open your table"), self.seat_url),
            small_print=[caveat] if (caveat := sight.guide.caveat()) else [],
            settings_url=f"{self.seat_url}/settings",
        )


def draft(scene: Scene) -> Draft:
    return KINDS[scene.notice.kind](scene)


def _start(scene: Scene) -> Draft:
    sight = scene.sight
    first = _("You move first.") if sight.decision else _("You get a mail whenever it is your turn.")
    made = scene.draft(_("The game begins"), first)
    made.details = [
        _("At the table: %(names)s. You play as %(name)s.", names=listing(sight.names), name=scene.you.name),
        _(
            "The pace is %(pace)s. If your time runs out, the autopilot plays that turn for you.",
            pace=sight.pace.describe(),
        ),
        _("Your link needs no password and shows your hand, so do not forward these mails."),
    ]
    # The game's caveat is news in this mail, and small print in the later ones.
    made.details, made.small_print = [*made.details, *made.small_print], ()
    made.links = [
        Button(_("How to play"), f"{scene.service.links.base_url}/rules/{sight.game.name}"),
        Button(_("The table for spectators"), scene.service.links.table_url(sight.id)),
    ]
    made.codes = [_commitment(sight.commitment)]
    return made


def _turn(scene: Scene) -> Draft:
    forced = scene.sight.turn.interrupted
    return _deciding(scene, _("You have a decision to make") if forced else _("It is your turn"))


def _reminder(scene: Scene) -> Draft:
    return _deciding(scene, _("Your time is running out"))


def _nudge(scene: Scene) -> Draft:
    made = _deciding(scene, _("The table is waiting for you"))
    made.details.insert(0, _("%(name)s sends you a nudge.", name=scene.sight.names[scene.notice.data["by"]]))
    return made


def _extended(scene: Scene) -> Draft:
    return _with_entry(scene, _deciding(scene, _("You have more time")))


def _answer(scene: Scene) -> Draft:
    lines, headline = scene.notice.data["lines"], _("About your reply")
    if scene.notice.data.get("confirm"):
        made = scene.draft(headline)
    elif scene.notice.decision:
        made = _deciding(scene, headline)
    else:
        made = _with_table(scene, scene.draft(headline))
    made.answer = lines
    return made


def _played(scene: Scene) -> Draft:
    made = scene.draft(_("We played for you"), _("Your time ran out, so the autopilot made your move."))
    left = scene.sight.pace.away_after - scene.timeouts
    if scene.timeouts and left > 0:
        made.details.append(
            ngettext(
                "If you miss the next turn too, your seat is marked away until you take it back.",
                "If you miss %(num)d more turns in a row, your seat is marked away until you take it back.",
                left,
            )
        )
    return _with_played(scene, made)


def _away(scene: Scene) -> Draft:
    made = scene.draft(
        _("The autopilot has your seat"),
        _("Your time ran out, and your seat is now marked away. You can come back at any time."),
        button=_("Take your seat back"),
    )
    made.details.append(_("Until then we play your turns at once, and send you no turn mail."))
    if proofs.reply_address(scene.service, scene.notice):
        made.details.append(_("You can also come back by replying with the word “back”."))
    return _with_played(scene, made)


def _order(scene: Scene) -> Draft:
    data = scene.notice.data
    made = scene.draft(
        _("Your standing order is dropped"),
        _("Something that “%(moves)s” relied on has changed.", moves="; ".join(data["moves"])),
    )
    made.details.append(
        _("Your fallback takes its place: “%(moves)s”.", moves="; ".join(data["played"]))
        if data["played"]
        else _("No fallback could take its place, so the choice is yours again.")
    )
    return made


def _paused(scene: Scene) -> Draft:
    assert scene.sight.paused_until is not None
    lead = _(
        "The clocks stand still until %(when)s at the latest. You can still move.",
        when=scene.when(scene.sight.paused_until),
    )
    return _with_entry(scene, scene.draft(_("The table is paused"), lead))


def _resumed(scene: Scene) -> Draft:
    made = scene.draft(_("The game goes on"), _("The clocks run again, with the time that was left."))
    return _with_entry(scene, _with_clock(scene, made))


def _restored(scene: Scene) -> Draft:
    made = scene.draft(
        _("The game is restored from a backup"),
        _("Look at the table: you may have to make a move again."),
    )
    made.details.append(
        _(
            "If this game had already ended, its seed is known and gives away every hand. "
            "The host can ask to cancel it."
        )
    )
    made.codes = [_receipt(scene.sight.receipt)]
    return _with_entry(scene, _with_clock(scene, made))


def _cancel_asked(scene: Scene) -> Draft:
    made = scene.draft(
        _("Shall the game be cancelled?"),
        _("It is cancelled only if everyone agrees. Until then it goes on."),
        button=_("Give your answer"),
    )
    name = scene.sight.names[scene.notice.data["by"]]
    made.details.append(_("%(name)s, the host, asks to cancel it.", name=name))
    return made


def _link(scene: Scene) -> Draft:
    made = scene.draft(_("Here is your link"), _("It opens your seat, so do not forward this mail."))
    return _with_clock(scene, made)


def _result(scene: Scene) -> Draft:
    sight = scene.sight
    if sight.result is None:
        made = scene.draft(_("The game is cancelled"), _("It has no winner, and is not rated."))
    else:
        result, you = sight.result, scene.you.number
        won = _("You win") if len(result["winners"]) == 1 else _("You share the win")
        made = scene.draft(won if you in result["winners"] else _("The game is over"))
        points = result["scores"][you]
        made.lead.append(
            ngettext("You finish with %(num)d point.", "You finish with %(num)d points.", points)
        )
        made.details.append(story.outcome(result["winners"], sight.names))
        made.standings = sorted(
            Standing(1 + sum(other < rank for other in result["ranks"]), name, points, seat == you)
            for seat, (rank, name, points) in enumerate(
                zip(result["ranks"], sight.names, result["scores"], strict=True)
            )
        )
    assert scene.seed is not None
    with_proof(made, scene.service, sight.id, scene.seed, sight.commitment)
    made.links = [Button(_("Your table, and a rematch"), scene.seat_url), *made.links]
    made.news_title = _("How it ends")
    made.news = _stories([told for told in scene.news if told.kind != "end"][-len(sight.seats) :])
    made.chat = scene.chat
    return made


def with_proof(made: Draft, service: Service, game_id: str, seed: str, commitment: str) -> None:
    """What lets a player check a game that has ended."""
    made.button = Button(_("Watch the replay"), service.links.replay_url(game_id))
    made.links = [Button(_("Download the log"), service.links.export_url(game_id))]
    meaning = _("Every shuffle came from it. With the log, anyone can now check the whole game.")
    made.codes = [Code(pgettext("mail", "Seed"), seed, meaning), _commitment(commitment)]


def _deciding(scene: Scene, headline: str) -> Draft:
    sight = scene.sight
    # The words differ each time, because Gmail folds away what repeats within a thread.
    button = _("Make your move (turn %(number)d)", number=sight.turn.number)
    made = scene.draft(headline, button=_("Make your decision") if sight.turn.interrupted else button)
    made.offers = [_offer(scene, moves) for moves in scene.notice.offered or ()]
    if proofs.reply_address(scene.service, scene.notice):
        made.how_to_reply = [
            _("To play by mail, reply with the number of a suggested turn, or write your own move."),
            _("You can also reply with “help”, “status”, “resign”, or “say” and a message for the table."),
        ]
    return _with_table(scene, _with_clock(scene, made))


def _offer(scene: Scene, moves: Sequence[Move]) -> Offer:
    choice = scene.sight.guide.choice(scene.sight.view, moves)
    url = f"{scene.seat_url}?turn={quote(choice.value, safe='')}"
    mailto = proofs.mailto(scene.service, scene.notice, scene.sight.game.title, choice.value)
    return Offer(choice.label, choice.preview, choice.value, url, mailto)


def _with_clock(scene: Scene, made: Draft) -> Draft:
    you, sight = scene.you, scene.sight
    if not sight.decision:
        return made
    made.lead.append(sight.guide.prompt(sight.view))
    if sight.paused_until:
        made.lead.append(_("The table is paused, so your clock is not running."))
    elif you.deadline and you.due:
        if you.deadline > sight.now or not you.bank:
            made.lead.append(_("Move by %(when)s.", when=scene.when(you.deadline)))
        else:
            made.lead.append(_("You are using your time bank. Move by %(when)s.", when=scene.when(you.due)))
        if you.bank and you.deadline > sight.now:
            made.details.append(
                _(
                    "If you need longer, your time bank of %(time)s lasts until %(when)s.",
                    time=duration(you.bank),
                    when=scene.when(you.due),
                )
            )
    return made


def _with_table(scene: Scene, made: Draft) -> Draft:
    sight = scene.sight
    made.news_title = _("Since your last turn") if scene.has_moved else _("So far")
    made.news, made.chat = _stories(scene.news), scene.chat
    made.news_is_cut, made.chat_is_cut = len(scene.news) == MOST_NEWS, len(scene.chat) == MOST_CHAT
    made.summary = sight.guide.summary(sight.view, sight.names)
    try:
        board = environment().get_template(f"{sight.game.name}/mail.html")
    except TemplateNotFound:
        pass  # The summary is drawn instead.
    else:
        made.board = board.render(view=sight.view, names=sight.names, guide=sight.guide)
    made.codes = [_receipt(sight.receipt)]
    return made


def _with_entry(scene: Scene, made: Draft) -> Draft:
    made.details[:0] = scene.entry.lines if scene.entry else ()
    return made


def _with_played(scene: Scene, made: Draft) -> Draft:
    made.news_title = _("What was played")
    made.news = [Story(scene.entry.lines)] if scene.entry else []
    made.codes = [_receipt(scene.sight.receipt)]
    return made


def _stories(news: Sequence[Told]) -> list[Story]:
    ordinary = (*BY_A_PERSON, "bot")
    return [Story(told.lines, "" if told.via in ordinary else told.how) for told in news if told.lines]


def _receipt(receipt: str) -> Code:
    meaning = _("After the game, the replay page can check that nothing up to here was rewritten.")
    return Code(pgettext("mail", "Receipt"), receipt, meaning)


def _commitment(commitment: str) -> Code:
    meaning = _(
        "This is the hash of the secret seed that shuffles the cards. It proves that the deal is not "
        "changed during play. It does not stop the operator from looking."
    )
    return Code(pgettext("mail", "Commitment"), commitment, meaning)


KINDS: dict[str, Callable[[Scene], Draft]] = {
    "start": _start,
    "turn": _turn,
    "reminder": _reminder,
    "nudge": _nudge,
    "extended": _extended,
    "answer": _answer,
    "played": _played,
    "away": _away,
    "order": _order,
    "paused": _paused,
    "resumed": _resumed,
    "restored": _restored,
    "cancel-asked": _cancel_asked,
    "link": _link,
    "result": _result,
}
