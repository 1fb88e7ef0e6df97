"""Finders propose formulas for a sequence. None is trusted: each is rerun on the recurrence machine."""
