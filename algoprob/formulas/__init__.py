"""Formulas for a term in n and earlier terms: their language, their values, and how they are found."""
