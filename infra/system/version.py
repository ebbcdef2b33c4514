"""The installed version of Pitledger."""

from importlib.metadata import version

SOFTWARE_VERSION = version("pitledger")
