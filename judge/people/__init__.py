"""Accounts, and the mail that goes to them."""
