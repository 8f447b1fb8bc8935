"""The use cases. Each takes a typed request, returns a typed result, and prints nothing."""
