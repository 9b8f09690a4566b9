"""Usage: datasketch_signatures.py CORPUS PROCESSES. Only computes signatures of 128 minima."""

import json
import multiprocessing
import os
import re
import sys

from datasketch import MinHash

path, processes = sys.argv[1], int(sys.argv[2])


def sign(part: int) -> int:
    size = os.path.getsize(path)
    blank = MinHash(num_perm=128)  # copies share its permutations
    signed = 0
    with open(path, "rb") as file:
        if part > 0:
            file.seek(size * part // processes - 1)
            file.readline()
        while file.tell() < size * (part + 1) // processes:
            words = re.findall(r"[^\W_]+", json.loads(file.readline())["text"].lower())
            blank.copy().update_batch({" ".join(words[at:at + 5]).encode()
                                       for at in range(max(1, len(words) - 4))})
            signed += 1
    return signed


if __name__ == "__main__":
    with multiprocessing.Pool(processes) as pool:
        print(sum(pool.map(sign, range(processes))))
