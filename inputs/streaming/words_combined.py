#!/usr/bin/env python3
"""Word count's mapper with in-mapper combining: one pair for each different word of a task."""

import sys
from collections import Counter

counts = Counter(word for line in sys.stdin.buffer for word in line.split())
for word, count in counts.items():
    sys.stdout.buffer.write(b"%s\t%d\n" % (word, count))
