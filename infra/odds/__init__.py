"""Running the domain's odds analyses and simulations, and caching their results."""
