"""The k-means engine. It knows nothing of prepositions."""
