"""History and undo: who changed what, and how to take it back."""
