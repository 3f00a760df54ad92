"""The benchmark: whole fusescope processes, each beside a peer that is timed in the same run.

Each other module here with a function `cases(bench)` is a set of cases.
"""
