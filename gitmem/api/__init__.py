"""The methods of `Workspace`, one area a file. Each imports its work when called, to keep start-up short."""
