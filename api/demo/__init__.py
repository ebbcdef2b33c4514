"""The demo: bots that play through the same commands as anyone else."""
