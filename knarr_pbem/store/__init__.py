"""Tables, transactions and queries. All SQL is here."""
