"""Board games by email, with a log that anyone can check."""
