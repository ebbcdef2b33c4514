"""Plumbing that knows nothing of casinos: ids, errors, logging, files, threads and processes."""
