"""The arithmetic of the signed log: leaves and Merkle trees."""
