"""The calls that the commands make: read, run a model, and write."""
