"""The games. `engine` runs any of them; `catalogue` lists those that ship."""
