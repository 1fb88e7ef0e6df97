"""Prediction of whole numbers, whose alphabet has no end."""
