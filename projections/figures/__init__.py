"""What dashboards ask. None of it reads a table that has a row for each round."""
