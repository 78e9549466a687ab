"""The boxes that labelling tools and detectors write."""
