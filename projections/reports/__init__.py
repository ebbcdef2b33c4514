"""What a regulator asks for, drawn from the projections."""
