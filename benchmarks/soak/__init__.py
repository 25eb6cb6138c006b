"""Play real games while processes are killed, then check that nothing was lost."""
