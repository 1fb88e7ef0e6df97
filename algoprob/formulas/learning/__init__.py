"""A machine that learns from the sequences that it has solved, as Solomonoff meant it to.

In `wake`, it looks for a short formula for each sequence of a corpus. In `sleep`, it names the subprograms
that those formulas share, and `fitting` gives short codes to the words that they use. That brings other
sequences within reach of the next wake. `rounds` runs the two in turn.
"""
