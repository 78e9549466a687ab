"""From photographs to sentences, and from sentences to verdicts."""
