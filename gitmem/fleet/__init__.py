"""Many workspaces at once: the registry, the inbox, notifications and silent forks."""
