#!/usr/bin/env python3
"""A log's rows by the hour of field 3, for -reducer aggregate."""

import sys

for line in sys.stdin:
    time = line.rstrip("\n").split("\t")[2]
    if time[:4].isdigit():
        print(f"LongValueSum:{time[:13]}:00\t1")
    else:
        print("reporter:counter:traffic,rows without a time,1", file=sys.stderr)
