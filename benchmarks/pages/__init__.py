"""The site, alone and under a crowd."""
