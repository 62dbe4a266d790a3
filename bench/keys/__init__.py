"""Measures idempotency keys through the sidecar, on SQLite and PostgreSQL."""
