"""Coverage-guided fuzzing of one parser: `python -m bench.fuzz receipt --seconds 30`.

It needs the `fuzz` and `test` extras. An input that breaks the parser is saved, and its path shown.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["domain", "infra", "projections"]):
    from infra.config.settings import Config, Settings
    from tests.support.signed_samples import TRIALS, Trials, take_samples
    from tests.support.site import Site


def main() -> None:
    parser = argparse.ArgumentParser("fuzz", description=__doc__)
    parser.add_argument("parser", choices=TRIALS)
    parser.add_argument("--seconds", type=int, default=30)
    options = parser.parse_args()

    # libFuzzer ends the process itself, so the folder stays, with any input that broke a parser.
    folder = Path(tempfile.mkdtemp(prefix="pitledger-fuzz-"))
    with Site(Config(folder / "data", Settings())) as site:
        trials = Trials(take_samples(site), folder)
    (corpus := folder / "corpus").mkdir()
    for number, seed in enumerate(trials.seeds(options.parser)):
        (corpus / f"seed-{number}").write_bytes(seed)
    flags = [f"-max_total_time={options.seconds}", f"-artifact_prefix={folder}/", "-timeout=10"]
    atheris.Setup([sys.argv[0], *flags, str(corpus)], getattr(trials, options.parser))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
