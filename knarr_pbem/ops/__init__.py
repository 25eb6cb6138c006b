"""Running an install: backups, audits, repairs, keys, health and logs."""
