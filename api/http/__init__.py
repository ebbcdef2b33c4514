"""The HTTP API: its routes, and the guards, queues and error answers that they share."""
