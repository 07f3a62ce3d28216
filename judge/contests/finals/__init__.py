"""The end of a stage: freezing the public results, advancing, and the show before an audience."""
