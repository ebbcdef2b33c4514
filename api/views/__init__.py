"""What callers are shown. Each view is plain JSON data, and its type is its schema."""
