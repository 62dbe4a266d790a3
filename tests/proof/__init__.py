"""Breaks sidecars and their stores under load, and checks that no write runs twice, is lost, or lands late."""
