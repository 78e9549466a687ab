"""Finding, opening and saving photographs."""
