"""What can happen to a game. Every change goes through a `Table`, in one transaction with its notices."""
