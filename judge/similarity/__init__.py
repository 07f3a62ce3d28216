"""Finds sources that are alike, as hints for a person. Nothing here flags or ranks anybody."""
