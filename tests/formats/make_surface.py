"""Records a release's public surface. Never replace a record that was released.

Run it at each release: `python -m tests.formats.make_surface FILE`.
"""

import json
import sys
import tempfile
from pathlib import Path

from infra.config.settings import Config, Settings
from tests.formats import outer_surface, python_surface
from tests.support.site import Site


def main(out):
    with tempfile.TemporaryDirectory() as data, Site(Config(Path(data), Settings())) as site:
        surface = outer_surface.record(site) | {"python": python_surface.record()}
    Path(out).write_text(json.dumps(surface, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
