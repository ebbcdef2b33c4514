from importlib.metadata import version

SOFTWARE_VERSION = version("pitledger")
