"""Secret keys on disk, and the notes and checkpoints that they sign."""
