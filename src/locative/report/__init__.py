"""The tables, charts and exports of a study of your own."""
