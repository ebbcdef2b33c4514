"""Every way in: HTTP, the command line, and the demo."""

from compat import keep_old_names

keep_old_names(__name__)
