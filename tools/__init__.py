"""The book's build and its checks. Not installed."""
