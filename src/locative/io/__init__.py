"""Users' files, in and out: tables, labelling tools' formats, pictures and saved models."""
