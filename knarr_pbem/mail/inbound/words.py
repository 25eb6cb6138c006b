"""The words of a reply that are no game's, in English, Spanish, Czech and Italian: no case, no accents."""

import re


def _any(words: str) -> str:
    return "(?:" + "|".join(sorted(words.split(", "), key=len, reverse=True)) + r")\b"


COMMANDS = {
    spelling: command
    for command, spellings in {
        "help": "help, ayuda, napoveda, pomoc, aiuto",
        "status": "status, estado, stav, stato",
        "resign": "resign, i resign, abandonar, abandono, rendirse, me rindo, vzdat, vzdat se, vzdavam, "
        "vzdavam se, vzdavam to, abbandona, abbandonare, abbandono, mi ritiro",
        "back": "back, i'm back, i am back, im back, volver, vuelvo, he vuelto, zpet, jsem zpet, torno, "
        "torna, sono tornato, sono tornata",
    }.items()
    for spelling in spellings.split(", ")
}
YES = re.compile(_any("yes, confirm, si, confirmo, confirmar, ano, potvrzuji, confermo, conferma"))
SAY = re.compile(_any("say, decir, digo, rekni, rict, rici, rikam, dire, dico"))

_OPTION = _any("option, number, suggestion, opcion, numero, sugerencia, moznost, cislo, navrh, opzione")
PICK = re.compile(rf"(?:{_OPTION} ?|[#(\[])?([0-9]{{1,2}})[\u20e3)\]]?")
SEVERAL_PICKS = re.compile(rf"[0-9] ?(?:[,/&+-]|{_any('or, and, o, y, nebo, a, e, oppure')})? ?[0-9]")

_HELLO = _any(
    "hi, hello, hey, dear, good morning, good afternoon, good evening, morning, ok, okay, hola, buenas, "
    "buenos dias, buenas tardes, buenas noches, ahoj, cau, nazdar, zdravim, dobry den, dobry vecer, "
    "dobre rano, ciao, salve, buongiorno, buonasera"
)
_THANKS = "thanks, thank you, many thanks, thx, cheers, gracias, muchas gracias, diky, dik, dekuji, grazie"
_PLEASE = "please, pls, por favor, prosim, per favore, per piacere"
GREETING = re.compile(rf"{_HELLO}(?:,? [^\s\d]+){{0,3}}[\W_]*")
ANNOUNCES = re.compile(
    r"\b"
    + _any(
        "move, turn, choice, choose, pick, play, jugada, turno, elijo, juego, tah, volba, volim, hraju, "
        "mossa, scelta, scelgo, gioco"
    )
)
SIGN_OFF = re.compile(
    _any(
        f"{_THANKS}, regards, best, kind regards, warm regards, all the best, sincerely, yours, bye, "
        "saludos, un saludo, un abrazo, atentamente, s pozdravem, zdravi, mej se, saluti, cordiali saluti, "
        "un saluto, a presto"
    )
    + r"(?:,? [^\s\d]+){0,2}[\W_]*"
)
SENT_FROM = re.compile(
    r"\W*"
    + _any("sent from, sent with, sent via, get outlook, enviado desde, odeslano z, inviato da, inviato dal")
)
# Courtesy around a move, which leaves its meaning alone.
_THEN = "then, and then, luego, y luego, pak, a pak, potom, poi, e poi"
LEAD_IN = re.compile(rf"(?:{_HELLO}[,!.:]+ ?|{_any(f'{_PLEASE}, {_THEN}')},? )+")
TAIL = re.compile(rf"[,.!]? {_any(f'{_PLEASE}, {_THANKS}')}[.!]*$")

# A line that starts so takes back, or hedges, the move above it.
SECOND_THOUGHT = re.compile(
    r"(?:p\.?s\W+)?(?:(?:no|ne|wait)(?:[,.!]|$)|"
    + _any(
        "or, no wait, wait no, actually, oops, scratch that, ignore that, never mind, cancel, undo, i mean, "
        "i meant, instead, make that, on second thought, on second thoughts, just kidding, unless, only if, "
        "o, mejor, espera, en realidad, nebo, anebo, vlastne, pockej, radsi, radeji, oppure, anzi, aspetta"
    )
    + "(?!'))"
)
# Words that join a line to the one beside it, as one sentence.
OPEN_END = re.compile(
    r"(?:^| )"
    + _any(
        "to, not, don't, never, won't, can't, cannot, should, could, would, might, may, or, if, whether, "
        "should i, can i, could i, maybe, no, que, si, quiero, puedo, nechci, nebo, jestli, mozna, non, se, "
        "posso, voglio"
    )
    + ":?$"
)
GOES_ON = re.compile(_any("is, was, would, seems, looks, if, es, era, seria, si, je, by, pokud, sarebbe, se"))
ALSO = re.compile(_any("and, also, plus, y, tambien, a, taky, e, anche") + ",? ")
