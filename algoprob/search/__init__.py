"""The walk over a machine's program tree. Read it in this order:

prior.py      M in a page of plain Python
kernel.py     the same walk and the same sum, compiled
ledger.py     what that walk counts
shards.py     many walks side by side
frontier.py   following a long sequence, which evidence.py turns into bounds and predictor.py into forecasts

engine.py and events.py say what the walk needs of a machine. It knows no family.
"""
