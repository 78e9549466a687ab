"""Tables, figures and sentences, and the figures that the papers print."""
