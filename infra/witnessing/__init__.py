"""Both sides of C2SP tlog-witness: calling a witness, and being one."""
