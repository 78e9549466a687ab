"""Birmingham and Muscat (2019): every preposition that fits two objects."""
