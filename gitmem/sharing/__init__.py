"""Remotes, the receiving hook and pull requests."""
