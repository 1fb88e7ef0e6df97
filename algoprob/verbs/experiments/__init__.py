"""The theorems of Hutter 2001 and 2005, run: each measured value beside its bound."""
