"""What must not be found in anything that a player or a visitor of Kuhn poker is sent."""

# In JSON, a frame in which both cards are face up while seat 0 is still to move.
OPEN_DEAL = r'"cards": ?\["[JQK]"\], ?"note": ?"Paid 1", ?"active": ?true\}, ?\{"seat": ?1, ?"cards": ?\["'
