"""Setting a contest up and changing it: presets, editing, rejudging, rehearsals and uploaded games.

The reference page of contest keys is written here too.
"""
