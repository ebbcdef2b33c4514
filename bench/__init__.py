"""Speed and storage, measured on real processes. Run with `make bench`."""
