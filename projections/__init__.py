"""Everything derived from the log. It can all be thrown away and built again."""

from compat import keep_old_names

keep_old_names(__name__)
