"""The speed targets of docs/performance.md: `python -m benchmarks.service`."""
