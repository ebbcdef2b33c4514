"""Records a release's public surface. Never replace a record that was released.

Run it with that release's code first on the path:
`PYTHONPATH=CHECKOUT python tests/formats/make_surface.py FILE`.
"""

import json
import sys
import tempfile
from pathlib import Path

# Not from `tests.formats`, which would be the release's own.
import outer_surface
import python_surface

from infra.settings import Config, Settings
from tests.support.site import Site


def main(out):
    with tempfile.TemporaryDirectory() as data, Site(Config(Path(data), Settings())) as site:
        surface = outer_surface.record(site) | {"python": python_surface.record()}
    Path(out).write_text(json.dumps(surface, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
