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

_OPTION = _any(
    "option, number, suggestion, choice, opcion, numero, sugerencia, moznost, cislo, navrh, opzione"
)
PICK = re.compile(
    rf"(?:(?:la|el|il) |l')?(?:{_OPTION} ?|(?:no|nr|n|c)[.°] ?|# ?|[(\[])?([0-9]{{1,2}})[\u20e3)\]]?,?"
)
# A suggestion's number to some, and in some games a move.
PICK_OR_MOVE = re.compile(
    _any("play, take, pick, use, move, go with, go for, juega, toma, zahraj, vezmi, vyber, gioca, prendi")
    + " [1-3]"
)
SEVERAL_PICKS = re.compile(rf"[0-9] ?(?:[,/&+-]|{_any('or, and, o, y, nebo, a, e, oppure')})? ?[0-9]")

_HELLO = _any(
    "hi, hello, hey, dear, good morning, good afternoon, good evening, morning, ok, okay, hola, buenas, "
    "buenos dias, buenas tardes, buenas noches, ahoj, cau, nazdar, zdravim, dobry den, dobry vecer, "
    "dobre rano, ciao, salve, buongiorno, buonasera, hiya, yo, evening, afternoon, greetings, hmm, "
    "merry christmas, happy new year, querido, querida, queridos, estimado, estimada, estimados, "
    "dobre odpoledne, buon giorno, buona sera, caro, cara, cari"
)
_SORRY = (
    "sorry, apologies, perdon, perdona, perdonad, disculpa, disculpad, lo siento, pardon, promin, prominte, "
    "omlouvam se, scusa, scusate"
)
_HERE = "here goes, here you go, here is my move, here's my move, aqui va, tady to je, ecco"
_THANKS = "thanks, thank you, many thanks, thx, cheers, gracias, muchas gracias, diky, dik, dekuji, grazie"
THANKS = re.compile(_any(_THANKS) + r"(?: \w+)?,?")
_PLEASE = "please, pls, por favor, prosim, per favore, per piacere"
GREETING = re.compile(rf"¡?(?:{_HELLO}(?:,? [^\s\d]+){{0,3}}|{_any(_HERE)})[\W_]*")
APOLOGY = re.compile(rf"{_any(_SORRY)}[^\d?:]*")
ANNOUNCES = re.compile(
    r"\b"
    + _any(
        "move, turn, choice, choose, pick, play, jugada, turno, elijo, juego, tah, volba, volim, hraju, "
        "mossa, scelta, scelgo, gioco, moves"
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
_SENT_FROM = _any(
    "sent from, sent with, sent via, get outlook, enviado desde, odeslano z, inviato da, inviato dal"
)
SENT_FROM = re.compile(rf"\W*{_SENT_FROM}")
# What follows a move's verb in a good wish, and never in a move: "Play well!"
WISH = re.compile(
    r"¡?\w+ "
    + _any(
        "well, nice, nicely, fair, safe, safely, wisely, hard, care, smiling, calm, up, out, on, you, me, "
        "bien, limpio, dobre, opatrne, bene"
    )
    + r"(?:,? [^\s\d]+)?[\W_]*"
)
# Courtesy around a move, which leaves its meaning alone.
_THEN = "then, and then, luego, y luego, pak, a pak, potom, poi, e poi"
_ALL = _any("all, everyone, there, a todos, vsichni, a tutti")
_MY_MOVE = _any("my move, my moves, my choice, mi jugada, muj tah, la mia mossa")
# A bare "sorry" beside a number is more often a correction.
_SORRY_TO_BE_LATE = rf"{_any(_SORRY)} " + _any(
    "for the delay, for the wait, i'm late, por el retraso, por la espera, za zpozdeni, per il ritardo, "
    "il ritardo"
)
# Before a move in words, a name may begin advice to that player: "Hi Bo, recruit red".
_BEFORE_A_NUMBER = rf"(?:{_HELLO} [^\W\d]+[,!.]|{_any(_THANKS)}[,!.]|{_any('ok, okay')}) (?=[0-9])"
LEAD_IN = re.compile(
    rf"(?:(?:{_HELLO}(?: {_ALL})?|{_SORRY_TO_BE_LATE})[,!.:]+ ?|{_BEFORE_A_NUMBER}"
    rf"|{_any(f'{_PLEASE}, {_THEN}')},? |{_MY_MOVE}: ?|[-•] (?=\w+ ))+"
)
_SMILE = r" ?(?:[:;]-?[)dp]|[😀-🙄🤐-🤗🤞🤩🥳👌👍🎉][🏻-🏿]?)"
_POLITE = rf"(?:{_any(f'{_PLEASE}, {_THANKS}')}|{_SORRY_TO_BE_LATE})"
TAIL = re.compile(rf"(?:[,.!]? {_POLITE}[,.!]{{0,5}}|{_SMILE}| {_SENT_FROM}[a-z ]{{1,30}}){{1,3}}$")
# Between moves, and not in a wink.
SEMICOLON = re.compile(r";(?!-?\)$)")
# A request to the reader, which looks like chat.
REGARDS = re.compile(r"Say (?:hi|hello) to ")
# What a firm's mail server adds. It tells the reader to "ignore this".
DISCLAIMER = re.compile(
    r"\b(?:intended recipient|(?:is|are|be|contains?) (?:strictly )?(?:confidential|privileged)"
    r"|(?:received?|recibido|ricevuto|obdrzeli) .{0,40}(?:in error|by mistake|por error|per errore|omylem))"
)

# A line that starts so takes back, or hedges, the move above it.
SECOND_THOUGHT = re.compile(
    r"(?:p\.?s\W+)?(?:(?:no|ne|wait)(?:[,.!]|$)|(?:no|ne|hmm) [1-3]\b|make it [1-3]\b|"
    rf"(?:{_any(_SORRY)}\W+(?=i mean))?"
    + _any(
        "or, no wait, wait no, actually, oops, whoops, scratch that, ignore that, never mind, cancel, undo, "
        "i mean, i meant, instead, make that, on second thought, on second thoughts, just kidding, unless, "
        "only if, "
        "o, mejor, espera, en realidad, nebo, anebo, vlastne, pockej, radsi, radeji, oppure, anzi, aspetta"
    )
    + r"(?!'| suerte|(?<=\bo)\.)|.*\b"
    + _any(
        "i meant, correction, change that, ignore this, ignore that, ignore my, disregard, changed my mind, "
        "quise decir, queria decir, correccion, oprava, volevo dire, intendevo, correzione"
    )
    + r"|.*\b(?:[0-9] i mean|[0-9] instead))"
)
# The end of a short line that names a suggestion: "Whoops, 2".
LAST_NUMBER = re.compile(r"(?:\S+ ){1,5}([1-3])\W*")
# A line that starts so sets a condition on a resignation, or denies it.
RESERVATION = re.compile(
    _any(
        "but, if, when, only, not, no, don't, maybe, i don't, i do not, i won't, pero, solo, ale, jen, "
        "pokud, ne, ma, se, non"
    )
)
# A line that asks about the move below it, or disowns it.
SHOWS = re.compile(
    r"(?:¿|"
    + _any("what, why, how, is, was, can, could, should, would, proc, co, jak, muzu, perche, cosa, posso")
    + r").*(?::|\b(?:this|esto|tohle|toto|questo)(?: move| legal| ok| mean)?\?)$|.*\b"
    + _any("do not play, don't play, no juegues, nehraj, nehrajte, non giocare")
)
# A line with such a word may be about the move, however it is written.
AMENDS = re.compile(
    r"[0-9?]|\b"
    + _any(
        "instead, too, also, first, all, everything, if, todo, tambien, vse, vsechno, taky, tutto, anche, "
        "invece"
    )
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
ALSO = re.compile(
    "(?:"
    + _any(f"and, also, plus, y, tambien, a, taky, e, anche, but, wait, not, rather, better, {_SORRY}")
    + "[,.!:]? )+"
)
