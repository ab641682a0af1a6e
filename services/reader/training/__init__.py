"""Trains the readers, and records their mistakes for the failure classifier."""
