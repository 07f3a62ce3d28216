"""What the pages and the API both show, as far as the visitor may see it."""
