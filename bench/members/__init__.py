"""Measures gossip."""
