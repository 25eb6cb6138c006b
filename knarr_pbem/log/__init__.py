"""The hash-chained log: its entries, replay, export and verification. No database, no clock."""
