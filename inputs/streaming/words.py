#!/usr/bin/env python3
"""Word count's naive mapper: one pair for each word."""

import sys

for line in sys.stdin.buffer:
    for word in line.split():
        sys.stdout.buffer.write(word + b"\t1\n")
