"""Tables of programs and of their outputs. Loading one needs no compiled code."""

from algoprob.tables.loading import load_table
from algoprob.tables.table import OutputTable, TableRow

__all__ = ["OutputTable", "TableRow", "load_table"]
