"""The figures and alerts for dashboards. They come from sums, never from a scan of all rounds."""
