"""Entries, merges, diffs and measures of text. Pure: nothing here touches Git or the disk."""
