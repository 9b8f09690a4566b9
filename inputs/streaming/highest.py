#!/usr/bin/env python3
"""Each place's highest reading. A secondary sort has put it first, so nothing is held."""

import sys
from itertools import groupby

for place, rows in groupby((line.split("\t") for line in sys.stdin), lambda row: row[0]):
    print(f"{place}\t{next(rows)[1]}")
