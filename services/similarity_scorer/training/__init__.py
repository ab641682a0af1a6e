"""Rebuilds the scorer's trained parts."""
