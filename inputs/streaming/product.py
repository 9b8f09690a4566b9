#!/usr/bin/env python3
"""The inner product of x,y rows, for -reducer aggregate."""

import sys

for line in sys.stdin:
    if line.strip():
        x, y = line.split(",")
        print(f"LongValueSum:product\t{int(x) * int(y)}")
