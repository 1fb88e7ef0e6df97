"""What every other layer stands on: the interfaces, errors, prefix codes, compiling, workers and files."""
