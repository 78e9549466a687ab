"""Paper 2: KDEVIR's ontology-based image annotation, trained on the text around images."""
