"""Formulas as people write them.

`translating` turns a formula into an expression, which `simplifying` shortens with the help of `polynomials`
and `conditions`. `text` writes that for people, and `exporting` for sympy. `programs` lists a whole program.
"""
