"""The pages. They are static files, and use nothing but the public API."""
