"""The shapes of Knarr's events. None has a secret, and they come in the order in which things happened.

`gained` is what a player really got, by asset, and `lost` is what went over a cap; both leave out zeros.
Every point is in the `gained` of exactly one event, whose type is its source. Each `viking` gained is
followed by a `join`.

income     seat, reputation, gained, lost           at the start of that seat's turn, if it pays
recruit    seat, card, bonus, gained, lost          `bonus`: it is the Helmet's action
take       seat, card, slot, token                  `token`: whether it cost a recruit token
explore    seat, destination, cards, tokens, reserved, bonus, gained, lost
                                                    `reserved`: it was; `bonus`: the Weathervane's action
trade      seat, bracelets, gained, lost
artifact   seat, artifact, gained, lost             it fires. Only the Silver Coin and the Amulet give
                                                    anything; the Cauldron fires when it saves a token;
                                                    the others make their offer or grant their bonus
reserve    seat, destination
replace    seat, slot, card                         the card discarded
pass       seat, artifact                           its offer is declined
end        seat                                     the player said `end`
join       seat, card                               the deck's top card joins the crew
market     slot, card                               a market slot is refilled
land       deck, slot, destination                  a slot (0 to 2) of deck "A" or "B" is refilled;
                                                    `destination` is null if that deck is empty
reshuffle  cards                                    how many the new deck has
shortage   seats                                    no card is left to draw: these seats must discard
discard    seat, card
last_round seat                                     the first to reach the goal
over       scores, winners, tie_break               `tie_break`: tokens and bracelets decided something
"""
