"""Benchmarks, and the rival models that the book compares. Not installed."""
