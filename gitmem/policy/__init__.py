"""`.gitmem.toml`: what is memory, its tiers and limits, and the layouts that fill it in."""
