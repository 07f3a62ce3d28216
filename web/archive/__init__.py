"""A contest's archive as a static site."""
