"""Confines a program on Linux.

child.py           starts the program, and polls its pipes
confine.py         what the child does to itself: rlimits, no capabilities, Landlock, seccomp
files.py           the Landlock rules: its runtime and own files to read, one scratch folder to write
syscalls.py        the seccomp allow-list
gate.py            the few system calls that stop and ask the supervisor: threads, signals, forks, sockets
one_core.py        stand-ins for the files that list the host's cores
emulation.py       temporary files, and the modes and times of its own files
one_core.py        stand-ins for the files in which libraries count cores
"""
