"""The tree's tables. They hold its upper levels; hashes within a section come from the log."""

from sqlalchemy import BigInteger, Column, Integer, LargeBinary, MetaData, SmallInteger, Table

metadata = MetaData()

_Number = BigInteger().with_variant(Integer, "sqlite")

# Positions may have gaps, so `last_position` is also what maps a position to a leaf's index.
sections = Table(
    "tree_sections",
    metadata,
    Column("number", _Number, primary_key=True, autoincrement=False),
    Column("last_position", BigInteger, nullable=False, unique=True),
    Column("root", LargeBinary, nullable=False),
    Column("marks", LargeBinary, nullable=False),
)

# The root of the 2^`height` sections that end with this one.
nodes = Table(
    "tree_nodes",
    metadata,
    Column("last_section", BigInteger, primary_key=True, autoincrement=False),
    Column("height", SmallInteger, primary_key=True, autoincrement=False),
    Column("root", LargeBinary, nullable=False),
)
