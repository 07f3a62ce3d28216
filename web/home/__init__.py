"""The pages of `judge ladder open`: one person's ladders, with the site's look and its match page."""
