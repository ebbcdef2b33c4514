"""Everything derived from the log. It can all be thrown away and built again."""
