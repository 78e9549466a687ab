"""Are the answers true? The measures, the rivals, and what the ready model is taught."""
