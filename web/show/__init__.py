"""The pages for a projector: the wall, and the finals."""
