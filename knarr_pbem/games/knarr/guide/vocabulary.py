"""The words of a typed move in English, Spanish, Czech and Italian, folded: no case, no accents.

Each word is a `Word`: a kind of one letter, so that a phrase's shape is a string for a regular expression.
"""

from typing import NamedTuple


class Word(NamedTuple):
    kind: str
    meaning: str = ""


VERB, COLOUR, ASSET, CARD, TOKEN, NUMBER, DESTINATION = "VcaCknd"
TAKE, PAY, FREE, TURN, SLOT, FILLER = "tpfus-"


def _czech(stem: str) -> str:
    return " ".join(stem + ending for ending in ("a", "y", "e", "ou", "eho", "em", "ym", "ych", "ymi", "i"))


SPELLINGS = {
    Word(VERB, "recruit"): "recruit reclutar recluta recluto reclutare nabor naverbovat naverbuj naverbuji "
    "verbovat verbuji verbuju najmout",
    Word(VERB, "explore"): "explore explorar explora exploro esplorare esplora esploro vyprava moreplavba "
    "prozkoumat",
    Word(VERB, "trade"): "trade comerciar comercia comercio commerciare commercia commercio obchod "
    "obchodovat obchoduj obchoduji obchoduju",
    Word(VERB, "reserve"): "reserve reservar reserva reservo riservare riserva riservo prenotare prenota "
    "rezervovat rezervace rezervuj rezervuji",
    Word(VERB, "replace"): "replace reemplazar reemplaza reemplazo sustituir sustituye sustituyo "
    "sostituire sostituisci sostituisco vymenit vymena vymen nahradit",
    Word(VERB, "discard"): "discard descartar descarta descarto scartare scarta scarto odhodit odhod "
    "odhazuji zahodit",
    Word(VERB, "pass"): "pass pasar pasa paso passare passa passo pas pasovat vynechat",
    Word(VERB, "end"): "end fin terminar termina termino finalizar fine terminare konec ukoncit",
    Word(COLOUR, "red"): "red reds rojo roja rojos rojas rosso rossa rossi rosse " + _czech("cerven"),
    Word(COLOUR, "yellow"): "yellow yellows amarillo amarilla amarillos amarillas giallo gialla gialli "
    "gialle " + _czech("zlut"),
    Word(COLOUR, "green"): "green greens verde verdes verdi " + _czech("zelen"),
    Word(COLOUR, "blue"): "blue blues azul azules blu azzurro azzurra " + _czech("modr"),
    Word(COLOUR, "purple"): "purple purples violet morado morada morados moradas purpura violeta lila "
    "viola " + _czech("fialov"),
    Word(ASSET, "vp"): "vp pv vb point points victory punto puntos victoria punti vittoria bod body bodem "
    "vitezny",
    Word(ASSET, "reputation"): "reputation rep reputacion reputazione vehlas vehlasem",
    Word(ASSET, "bracelet"): "bracelet bracelets pulsera pulseras brazalete brazaletes bracciale bracciali "
    "naramek naramky naramkem",
    Word(ASSET, "recruit"): "reclutamiento reclutamento",
    Word(TOKEN): "token tokens ficha fichas segnalino segnalini gettone gettoni vojak vojaka vojaci vojaky "
    "vojakem zeton zetony",
    Word(NUMBER, "1"): "one un una uno jeden jedna jednu jednoho jednim",
    Word(NUMBER, "2"): "two dos due dva dve dvema",
    Word(NUMBER, "3"): "three tres tre tri tremi",
    Word(NUMBER, "4"): "four cuatro quattro ctyri",
    Word(TAKE): "take taking tomar toma tomo coger coge cojo robar prendere prendi prendo vzit vezmi vezmu "
    "beru ber",
    Word(PAY): "pay paying with using for pagar paga pago pagando con pagare zaplatit zaplat zaplatim "
    "platit platim za s se",
    Word(FREE): "free gratis gratuita gratuito zdarma",
    Word(TURN): "turn turno tah tahu",
    Word(SLOT): "slot casilla hueco spazio casella pole",
    Word(FILLER): "a an the my and from in of x card cards viking vikings silver destination "
    "el la los las mi y de del al carta cartas vikingo vikingos plata destino "
    "il lo i le mio e d di da dal dallo dalla carte vichingo vichinghi argento destinazione "
    "z ze na do karta kartu karty vikinga vikingy vikingem",
}
WORDS = {spelling: word for word, spellings in SPELLINGS.items() for spelling in spellings.split()}
