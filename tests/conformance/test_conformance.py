"""What the service assumes of every game. It runs on each registered game, and on the example."""

import json
import runpy
from copy import deepcopy
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest

from knarr_pbem import games
from knarr_pbem.autopilot import LEVELS, Budget, suggest
from knarr_pbem.games import turns
from knarr_pbem.games.contract import MalformedMove, MoveError, OptionError
from knarr_pbem.i18n import LANGUAGES, language

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "high_card.py"))["GAME"]
GAMES = {game.name: game for game in [*map(games.find, games.names()), EXAMPLE]}
MAX_MOVES = 5000
SAMPLES = 12


class Step(NamedTuple):
    state: object  # before the move
    seat: int
    move: str
    events: list


class Record(NamedTuple):
    rules: object
    players: int
    seed: bytes
    steps: list
    last: object

    def sample(self, count=SAMPLES):
        """Some steps at random, and up to two of forced decisions, which are rare."""
        forced = [step for step in self.steps if self.rules.turn(step.state).interrupted]
        return Random(self.seed).sample(self.steps, min(count, len(self.steps))) + forced[:2]

    def names(self):
        return [f"Player {seat}" for seat in range(self.players)]


@cache
def random_games(name):
    """At least one game for each number of players, and for each choice of each option."""
    game = GAMES[name]
    options = [option for option in game.options() if option.choices]
    records = []
    for number in range(max([len(game.players), *(len(option.choices) for option in options)])):
        given = {option.name: [option.choices[number % len(option.choices)][0]] for option in options}
        rules = game.rules(json.loads(json.dumps(game.configure(given))), game.revision)
        players, seed = game.players[number % len(game.players)], bytes([number]) * 32
        state, chance, steps = rules.setup(players, seed), Random(number), []
        while (seats := rules.to_act(state)) and len(steps) < MAX_MOVES:
            seat, before = chance.choice(seats), deepcopy(state)
            move = chance.choice(rules.legal(state, seat))
            steps.append(Step(before, seat, move, rules.apply(state, seat, move)))
        records.append(Record(rules, players, seed, steps, state))
    return records


@pytest.fixture(params=GAMES)
def game(request):
    return GAMES[request.param]


@pytest.fixture
def records(game):
    return random_games(game.name)


def sampled(records, count=SAMPLES):
    return [(record, record.rules, step) for record in records for step in record.sample(count)]


def is_plain_json(value):
    if type(value) is dict:
        return all(type(key) is str and key.isascii() and is_plain_json(item) for key, item in value.items())
    if type(value) is list:
        return all(map(is_plain_json, value))
    return value is None or type(value) in (str, int, bool)


def refusal(rules, state, seat, move):
    try:
        rules.apply(state, seat, move)
    except MoveError as error:
        return type(error), str(error)
    return None


def scribble(value):
    for item in list(value.values() if isinstance(value, dict) else value):
        if isinstance(item, dict | list):
            scribble(item)
    value.clear()


def test_random_play_ends_with_a_result_for_every_seat(records):
    for rules, players, _seed, steps, last in records:
        assert rules.to_act(last) == ()
        result = rules.result(last)
        assert len(result.scores) == len(result.ranks) == players
        assert result.winners
        assert is_plain_json([*result.scores, *result.ranks])
        assert all(rules.result(step.state) is None for step in steps)
        assert not any(rules.legal(last, seat) for seat in range(players))


def test_turn_numbers_start_at_one_and_each_belongs_to_one_seat(records):
    for record in records:
        found = [record.rules.turn(state) for state in [*(step.state for step in record.steps), record.last]]
        numbers = [turn.number for turn in found]
        assert numbers[0] == 1
        assert numbers == sorted(numbers)
        assert len({(turn.number, turn.seat) for turn in found}) == len(set(numbers))


def test_exactly_the_seats_to_act_have_moves_and_each_is_listed_once(records):
    for record, rules, step in sampled(records):
        legal = [rules.legal(step.state, seat) for seat in range(record.players)]
        assert rules.to_act(step.state) == tuple(seat for seat, moves in enumerate(legal) if moves)
        assert all(len(set(moves)) == len(moves) for moves in legal)


def test_notation_round_trips_in_any_case_and_spacing(records):
    for _record, rules, step in sampled(records):
        view = rules.view(step.state, step.seat)
        for move in rules.legal(step.state, step.seat)[:30]:
            assert ";" not in move
            assert rules.parse(move) == move
            assert rules.parse(" " + move.upper().replace(" ", " \u00a0\t") + " ") == move
        assert rules.guide.is_move(step.move)
        assert rules.guide.read(view, step.move) == step.move


def test_text_that_is_no_move_is_malformed_and_never_crashes(records):
    rules, chance = records[0].rules, Random(1)
    for text in ("", " ", "thanks, see you tomorrow", "\x00", "9" * 5000, "%(x)s"):
        with pytest.raises(MalformedMove):
            rules.parse(text)
    words = [*sorted({word for step in records[0].steps for word in step.move.split()}), "²", "-1", "é"]
    for _attempt in range(1000):
        try:
            move = rules.parse(" ".join(chance.choices(words, k=chance.randint(1, 4))))
        except MalformedMove:
            continue
        assert rules.parse(move) == move


def test_replay_equals_live_play(records):
    for rules, players, seed, steps, last in records:
        state = rules.setup(players, seed)
        assert [rules.apply(state, step.seat, step.move) for step in steps] == [step.events for step in steps]
        assert rules.dump(state) == rules.dump(last)
        assert rules.dump(rules.setup(players, b"another".ljust(32))) != rules.dump(steps[0].state)


def test_a_game_that_is_dumped_and_loaded_at_every_move_plays_the_same(records):
    for rules, players, seed, steps, last in records:
        state = rules.setup(players, seed)
        for step in steps:
            state = rules.load(json.loads(json.dumps(rules.dump(state), sort_keys=True)))
            assert rules.apply(state, step.seat, step.move) == step.events
        assert rules.dump(state) == rules.dump(last)


def test_copies_are_independent_and_advance_is_apply(records):
    for rules, players, seed, steps, last in records:
        state = rules.setup(players, seed)
        kept = []
        for step in steps:
            kept.append(state)
            state = rules.copy(state)
            rules.advance(state, step.seat, step.move)
        assert rules.dump(state) == rules.dump(last)
        assert all(rules.dump(old) == rules.dump(step.state) for old, step in zip(kept, steps, strict=True))


def test_views_and_events_share_nothing_with_the_state(records):
    for _record, rules, step in sampled(records, 4):
        state = deepcopy(step.state)
        events = rules.apply(state, step.seat, step.move)
        before = deepcopy(rules.dump(state))
        scribble([events, rules.view(state, step.seat, open_hands=True)])
        assert rules.dump(state) == before


def test_options_events_and_views_fit_the_logs_json(game, records):
    assert is_plain_json(game.configure({}))
    for record in records:
        for event in (event for step in record.steps for event in step.events):
            assert is_plain_json(event), event
            assert event["type"]
            assert "secret" not in event or event["seat"] in range(record.players)
        for state in [*(step.state for step in record.sample()), record.last]:
            for seat in (None, *range(record.players)):
                view = record.rules.view(state, seat)
                assert is_plain_json(view)
                assert view["seat"] == seat


def test_a_move_is_accepted_exactly_if_it_is_legal_and_a_refusal_changes_nothing(records):
    for record, rules, step in sampled(records, 6):
        before, state = rules.dump(step.state), rules.copy(step.state)
        for seat in range(record.players):
            legal = rules.legal(state, seat)
            for move in legal[:20]:
                assert refusal(rules, rules.copy(state), seat, move) is None
            for move in {other.move for other in record.sample(40)} - set(legal):
                assert refusal(rules, state, seat, move), move
        assert rules.dump(state) == before


def test_a_redeal_gives_the_same_view_moves_and_refusals(records):
    for record, rules, step in sampled(records, 6):
        for seat in range(record.players):
            view = rules.view(step.state, seat)
            guess = rules.redeal(deepcopy(view), 7)
            assert rules.dump(guess) == rules.dump(rules.redeal(view, 7))
            assert rules.view(guess, seat) == view
            assert rules.view(guess, None) == rules.view(step.state, None)
            assert rules.turn(guess) == rules.turn(step.state)
            assert rules.standing(guess, seat) == rules.standing(step.state, seat)
            assert sorted(rules.legal(guess, seat)) == sorted(rules.legal(step.state, seat))
            for move in {other.move for other in record.sample(20)} - set(rules.legal(guess, seat)):
                assert refusal(rules, guess, seat, move) == refusal(rules, step.state, seat, move)


def test_a_view_does_not_give_away_what_others_hold_or_what_comes_next(records):
    """If it did, a state built from the view alone would have them right every time."""
    for record in records:
        rules = record.rules
        for step in record.steps[: len(record.steps) // 2 : max(len(record.steps) // 8, 1)]:
            view = rules.view(step.state, step.seat)
            assert record.seed.hex() not in json.dumps(view)
            guesses = [rules.redeal(view, deal) for deal in range(12)]
            assert len({json.dumps(rules.dump(guess), sort_keys=True) for guess in guesses}) > 1

    def hides_a_hand(rules, step):
        guess = rules.redeal(rules.view(step.state, step.seat), 0)
        return rules.view(guess, None, open_hands=True) != rules.view(step.state, None, open_hands=True)

    private = [
        (rules, step)
        for _record, rules, step in sampled(records)
        if rules.view(step.state, None, open_hands=True) != rules.view(step.state, None)
    ]
    assert not private or any(hides_a_hand(rules, step) for rules, step in private)


def test_a_redealt_game_can_be_played_to_its_end(records):
    for _record, rules, step in sampled(records[:3], 1):
        state, chance = rules.redeal(rules.view(step.state, step.seat), 3), Random(3)
        for _move in range(MAX_MOVES):
            if seats := rules.to_act(state):
                rules.apply(state, seats[0], chance.choice(rules.legal(state, seats[0])))
        assert rules.result(state)


def test_a_preview_is_the_same_however_the_hidden_cards_lie(records, monkeypatch):
    for _record, rules, step in sampled(records, 5):
        view, redeal = rules.view(step.state, step.seat), rules.redeal
        usual = rules.guide.choice(view, [step.move]), rules.guide.menus(view)
        with monkeypatch.context() as patch:
            patch.setattr(rules, "redeal", lambda view, seed, redeal=redeal: redeal(view, seed + 1000))
            assert (rules.guide.choice(view, [step.move]), rules.guide.menus(view)) == usual


def test_the_menus_reach_every_legal_move_and_offer_nothing_illegal(records):
    for _record, rules, step in sampled(records, 3):
        view = rules.view(step.state, step.seat)
        focuses, offered = [""], set()
        for focus in focuses:
            for menu in rules.guide.menus(view, focus):
                offered |= {choice.moves for choice in menu.choices}
                focuses += [
                    link for link in dict.fromkeys(link for _label, link in menu.links) if link not in focuses
                ]
        assert {moves[0] for moves in offered} == set(rules.legal(step.state, step.seat))
        for moves in sorted(offered)[:20]:
            turns.check(rules, view, moves)
        assert rules.guide.menus(view, "nonsense/<1>") == rules.guide.menus(view)


@pytest.mark.parametrize("code", LANGUAGES)
def test_the_guide_has_words_for_every_view_and_event(records, code):
    with language(code):
        for record, rules, step in sampled(records, 4):
            assert rules.guide.prompt(rules.view(step.state, step.seat))
            assert rules.guide.summary(rules.view(step.state, None), record.names())
            assert rules.guide.summary(rules.view(record.last, step.seat, open_hands=True), record.names())
            public = [{key: event[key] for key in event if key != "secret"} for event in step.events]
            for events in (step.events, public):
                assert all(isinstance(line, str) for line in rules.guide.narrate(events, record.names()))


def test_points_on_the_chart_add_up_to_the_scores(records):
    for rules, players, _seed, steps, last in records:
        points = [entry for step in steps for event in step.events for entry in rules.guide.points(event)]
        start = [rules.standing(steps[0].state, seat)[0] for seat in range(players)]
        totals = [
            start[seat] + sum(entry.amount for entry in points if entry.seat == seat)
            for seat in range(players)
        ]
        assert not points or tuple(totals) == rules.result(last).scores


def test_the_autopilots_hooks_give_legal_moves(records):
    for _record, rules, step in sampled(records):
        legal = set(rules.legal(step.state, step.seat))
        assert set() < set(rules.candidates(step.state, step.seat)) <= legal
        assert rules.quick_move(step.state, step.seat, Random(1)) in {None, *legal}


@pytest.mark.parametrize("level", LEVELS)
def test_the_autopilot_suggests_turns_that_can_be_played(records, level, caplog):
    for _record, rules, step in sampled(records, 2):
        view = rules.view(step.state, step.seat)
        found = suggest(rules, view, level, seed=1, budget=Budget(5, playouts=6), count=3)
        assert 1 <= len(set(found)) == len(found) <= 3
        for moves in found:
            turns.check(rules, view, turns.parse(rules, "; ".join(moves)))
            assert turns.play(rules, rules.copy(step.state), step.seat, moves).moves
    assert not caplog.records


def test_an_imagined_turn_can_be_planned(records):
    for record, rules, step in sampled(records, 4):
        for seat in set(range(record.players)) - set(rules.to_act(step.state)):
            if imagined := rules.imagine_turn(rules.view(step.state, seat)):
                moves = rules.legal(rules.redeal(imagined, 0), seat)[:1]
                assert moves
                assert is_plain_json(rules.relies_on(imagined, moves))


def test_a_strangers_options_and_unknown_revisions_are_refused(game):
    sound = game.configure({})
    spoilt = [{**sound, key: junk} for key in sound for junk in (None, 7, "?", [[]], {"?": 1})]
    for options in [{**sound, "unheard of": 1}, *spoilt]:
        with pytest.raises(OptionError):
            game.rules(options, game.revision)
    with pytest.raises(OptionError):
        game.rules(sound, game.revision + 1)
    with pytest.raises(OptionError):
        game.configure({"unheard-of": ["yes"]})
