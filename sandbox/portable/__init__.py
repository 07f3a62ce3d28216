"""Runs a program without confinement, on any system."""
