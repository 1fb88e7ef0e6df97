"""Radó's Turing machines: how they run, the proof that one never halts, their symmetries and their counts."""
