"""Work that reads the projections and then issues commands."""
