#!/usr/bin/env python3
"""A reducer or combiner that adds up each key's counts."""

import sys
from itertools import groupby

pairs = (line.rsplit(b"\t", 1) for line in sys.stdin.buffer)
for key, group in groupby(pairs, lambda pair: pair[0]):
    sys.stdout.buffer.write(b"%s\t%d\n" % (key, sum(int(count) for _, count in group)))
