"""The SQLite cache that makes an operation cost what its change costs. Git holds all that it holds."""
