"""Files in, tables out: pinned corpora, users' formats, word vectors and saved models."""
