"""The rules, one a file. Each module's docstring is its page in docs/rules.md."""
