"""The Python libraries that `judge add-library` manages, in the folder `libraries/python`.

packages.py    what is installed there, and what needs what
fetching.py    gets packages with pip
proof.py       imports a library in the sandbox, and measures what that takes
installing.py  adds and removes, in a copy that takes the folder's place only once it is proven
"""
