class InputError(ValueError):
    """Something that a person typed or sent cannot be used. The text tells them why."""
