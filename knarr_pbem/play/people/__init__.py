"""People: lobbies, invitations, accounts, blocked addresses, erasure and the ladder."""
