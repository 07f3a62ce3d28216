"""An entrant's own pages: the studio, their versions, reports, comparisons and games by hand."""
