"""Adapters for agent runtimes, on the public API."""
