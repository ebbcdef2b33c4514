"""The casino's own streams: rules, policy, staff keys, gaming days, clocks and server runs."""
