"""Accounts with their domains and second factors, and the mail that goes to them."""
