"""Starts a Python program inside the sandbox, where nothing else of ours can be imported."""
