"""Says how likely a reader is to be wrong."""
