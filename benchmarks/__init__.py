"""Speed and memory, as ratios from one run. Run them on an otherwise idle machine."""
