"""Our own models of prepositions: small neural networks, which are in neither paper."""
