"""Compose, send and receive."""
