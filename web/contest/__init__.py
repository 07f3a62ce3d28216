"""A contest's public pages: its front page, rules, leaderboard and teams."""
