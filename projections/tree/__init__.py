"""The Merkle tree over the log, and the proofs, receipts and exports that are drawn from it."""
