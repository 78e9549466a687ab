"""The first paper's experiments, tables, figures and claims."""
