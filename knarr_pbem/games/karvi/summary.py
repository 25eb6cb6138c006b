"""The whole view as text."""

from collections.abc import Sequence

from knarr_pbem.games.guide import Section
from knarr_pbem.games.karvi.pieces import Face
from knarr_pbem.games.karvi.scene import Scene, Seat
from knarr_pbem.i18n import _


def summary(scene: Scene) -> list[Section]:
    sections = [
        Section(scene.round, tuple(scene.dice_lines)),
        Section(_("Only you see this pile"), _faces(scene.looking)),
        *(section for seat in scene.seats for section in _seat(seat)),
        Section(_("Action ring"), tuple(cell.line for cell in scene.ring if not cell.blocked)),
        Section(_("Stop area"), tuple(cell.line for cell in scene.stop)),
        Section(_("Map"), tuple(spot.line for spot in scene.spots_by_distance)),
        Section(_("Trade cards"), (*_faces(scene.display), scene.decks)),
    ]
    return [section for section in sections if section.lines]


def _seat(seat: Seat) -> list[Section]:
    lines = [seat.stock, seat.crew_line, seat.whereabouts, seat.tracks, seat.abilities, seat.cards]
    for title, faces in seat.groups:
        if seat.own:
            lines += [f"{title}: {face.name}. {face.full}" for face in faces]
        elif faces:
            lines.append(f"{title}: {', '.join(face.name for face in faces)}")
    return [Section(f"{seat.name}: {seat.score}", tuple(lines)), Section(seat.hand_title, _faces(seat.hand))]


def _faces(faces: Sequence[Face]) -> tuple[str, ...]:
    return tuple(f"{face.name}: {face.full}" for face in faces)
