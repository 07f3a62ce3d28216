"""The commands of organizers and operators: serving, contests, accounts, workers and backups."""
