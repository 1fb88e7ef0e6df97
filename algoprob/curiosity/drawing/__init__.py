"""Low-complexity drawings: arcs of fractal circles, as in Figure 3 of Schmidhuber (2008)."""
