"""Proposing, capturing and deciding, and keeping the folder current. Each operation takes a `Store`."""
