"""Everything that must last, in Redis."""
