"""Serving and calling gRPC, the same way in every service."""
