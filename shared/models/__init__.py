"""Building models once, and running them without torch."""
