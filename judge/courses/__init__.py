"""What a course adds to a contest: a class list, grades, and the way to next term."""
