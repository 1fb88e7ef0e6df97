"""Series as people ask them: fractions, letters, names and dates, with gaps to fill.

A form turns the terms into tracks of whole numbers, and back. The predictors for numbers do the rest.
`question` finds the form, among those of `ratios`, `cycles` and `calendar`.
"""
