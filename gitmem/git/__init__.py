"""Objects, refs, history and the index. The only package that touches Git."""
