"""Programs that are formulas for a term a(n), in n and earlier terms.

Read `operators` first: it is the language. A `grammar` gives the operators their codes, and `rules` makes
programs of formulas. The `finders` propose formulas for a sequence, and `fits` keeps those that print it.
`predictor` and `evidence` turn these into predictions and bounds.
"""
