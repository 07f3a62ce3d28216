"""The commands that talk to a server. They are a thin skin on `botjudge.Client`."""
