"""The scheduler and its workers, with large fields, slow bots and failures."""
