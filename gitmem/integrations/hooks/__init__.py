"""The program that a runtime starts on each hook event."""
