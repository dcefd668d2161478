"""One file a command. Each defines `command`."""
