"""Measures the suite through gRPC, at its shipped defaults: `python -m benchmarks NAME --data DIR`."""
