"""A module for each command, of the same name: its function, its result and its plot."""
