"""Setting a contest up and changing it: presets, editing, rejudging, rehearsals and uploaded games."""
