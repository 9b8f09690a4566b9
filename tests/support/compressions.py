"""Ways to pack bytes, by the file's extension."""

import bz2
import gzip
import io
import lzma
import subprocess
import zipfile


def in_members(pack, size):
    return lambda data: b"".join(pack(data[at:at + size]) for at in range(0, len(data), size))


def through(*command):
    return lambda data: subprocess.run(command, input=data, capture_output=True, check=True).stdout


def zipped(data):
    compressed = io.BytesIO()
    with zipfile.ZipFile(compressed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("member", data)
    return compressed.getvalue()


COMPRESSIONS = {
    "bz2": lambda data: bz2.compress(data, 1), "many.bz2": in_members(bz2.compress, 7001),
    "gz": gzip.compress, "many.gz": in_members(gzip.compress, 7001), "zip": zipped,
    "many.zst": in_members(through("zstd"), 50001), "many.xz": in_members(lzma.compress, 30001),
    "padded.xz": in_members(lambda data: lzma.compress(data, preset=0) + bytes(8), 501),
    "xz": through("xz", "-T2", "--block-size=20000")}
