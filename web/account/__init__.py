"""Signing up and in, and the account page."""
