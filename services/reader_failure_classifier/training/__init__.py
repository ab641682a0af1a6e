"""Trains the failure classifier on the readers' recorded mistakes."""
