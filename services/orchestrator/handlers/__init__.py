"""The public API's gRPC methods. They only translate."""
