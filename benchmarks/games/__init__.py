"""The rules, solvers and simulators of single games."""
