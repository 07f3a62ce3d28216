"""What every request shares: the visitor, the fields, security, sessions, and the templates' filters."""
