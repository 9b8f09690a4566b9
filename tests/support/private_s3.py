"""A real S3 server, SeaweedFS, in a network that has nothing but loopback."""

import ctypes
import fcntl
import hashlib
import hmac
import http.client
import json
import os
import socket
import struct
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Dict, Iterator, List, Mapping, Optional, Tuple
from urllib.parse import parse_qsl, quote, unquote
from xml.etree import ElementTree

# The server also makes sockets in /tmp that are named by its ports, so runs must differ in them.
PORT = 10000 + os.getpid() % 2500 * 4
KEY_ID = "AKIARANKFOLDTEST"
SECRET = "wJalr/EXAMPLE+secret+of+the+tests"
Reply = Tuple[int, Dict[str, str], bytes]


def leave_the_network() -> bool:
    """Moves this process, and all that it starts, to a network of its own."""
    new_user, new_network, set_flags, up = 0x10000000, 0x40000000, 0x8914, 1
    user, group = os.geteuid(), os.getegid()
    if ctypes.CDLL(None).unshare(new_network | (new_user if user != 0 else 0)) != 0:
        return False
    try:
        if user != 0:
            Path("/proc/self/setgroups").write_text("deny")
            Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
            Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
        with socket.socket() as any_socket:
            fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))
    except OSError:
        return False
    return True


def signature(method: str, target: str, headers: Mapping[str, str], secret: str, scope: str) -> str:
    """AWS's version 4, over all the headers given, whose names are in lower case."""
    path, _, query = target.partition("?")
    pairs = sorted((quote(name, safe=""), quote(value, safe=""))
                   for name, value in parse_qsl(query, keep_blank_values=True))
    names = sorted(headers)
    request = "\n".join([method, quote(unquote(path)), "&".join(map("=".join, pairs)),
                         "".join(f"{name}:{headers[name]}\n" for name in names), ";".join(names),
                         headers["x-amz-content-sha256"]])
    key = b"AWS4" + secret.encode()
    digest = hashlib.sha256(request.encode()).hexdigest()
    for part in (*scope.split("/"),
                 f"AWS4-HMAC-SHA256\n{headers['x-amz-date']}\n{scope}\n{digest}"):
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex()


def ask(method: str, target: str, body: bytes = b"",
        headers: Optional[Mapping[str, str]] = None) -> Reply:
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    scope = f"{now[:8]}/us-east-1/s3/aws4_request"
    sent = {**(headers or {}), "host": f"127.0.0.1:{PORT}", "x-amz-date": now,
            "x-amz-content-sha256": "UNSIGNED-PAYLOAD"}
    sent["authorization"] = (f"AWS4-HMAC-SHA256 Credential={KEY_ID}/{scope}, "
                             f"SignedHeaders={';'.join(sorted(sent))}, "
                             f"Signature={signature(method, target, sent, SECRET, scope)}")
    connection = http.client.HTTPConnection("127.0.0.1", PORT)
    try:
        connection.request(method, target, body, sent)
        answer = connection.getresponse()
        return answer.status, {k.lower(): v for k, v in answer.getheaders()}, answer.read()
    finally:
        connection.close()


def demand(method: str, target: str, body: bytes = b"") -> bytes:
    status, _, answer = ask(method, target, body)
    assert status // 100 == 2, answer
    return answer


class Folder:
    """A prefix, seen by a client that shares nothing with Rankfold's."""

    def __init__(self, bucket: str, prefix: str) -> None:
        self.bucket, self.prefix = bucket, prefix

    def __truediv__(self, key: str) -> str:
        return f"s3://{self.bucket}/{self.prefix}{key}"

    def target(self, key: str) -> str:
        return quote(f"/{self.bucket}/{self.prefix}{key}")

    def put(self, key: str, content: bytes) -> str:
        demand("PUT", self.target(key), content)
        return self / key

    def get(self, key: str) -> bytes:
        return demand("GET", self.target(key))

    def _keys(self, query: str, entry: str) -> List[str]:
        page = ElementTree.fromstring(demand("GET", f"/{self.bucket}?{query}"))
        keys = [str(one.findtext("{*}Key")) for one in page.findall("{*}" + entry)]
        return sorted(key[len(self.prefix):] for key in keys if key.startswith(self.prefix))

    def contents(self) -> Dict[str, bytes]:
        keys = self._keys(f"list-type=2&prefix={quote(self.prefix, safe='')}", "Contents")
        return {key: self.get(key) for key in keys if not key.endswith("/")}

    def open_uploads(self) -> List[str]:
        return self._keys("uploads=", "Upload")


def variables(port: int = PORT) -> Dict[str, str]:
    return {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}", "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET}


@contextmanager
def server(directory: Path) -> Iterator[None]:
    """With the buckets `data` and `public`. Call leave_the_network() first."""
    (directory / "s3.json").write_text(json.dumps({"identities": [
        {"name": "test", "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}],
         "actions": ["Admin", "Read", "List", "Write"]},
        {"name": "anonymous", "actions": ["Read:public", "List:public"]}]}))
    with open(directory / "log", "wb") as log:
        process = subprocess.Popen(
            ["weed", "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=.",
             "-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=256",
             "-volume.max=32", "-s3", f"-s3.port={PORT}", "-s3.port.iceberg=0",
             f"-master.port={PORT + 1}", f"-volume.port={PORT + 2}", f"-filer.port={PORT + 3}",
             "-s3.config=s3.json"], cwd=directory, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while True:
            try:
                if ask("PUT", "/data")[0] == 200:
                    break
            except OSError:
                pass
            assert time.monotonic() < deadline, (directory / "log").read_text()
            time.sleep(0.1)
        demand("PUT", "/public")
        for bucket in ("data", "public"):  # it makes no room for objects in its first seconds
            while ask("PUT", f"/{bucket}/first", bytes(1 << 20))[0] != 200:
                assert time.monotonic() < deadline, (directory / "log").read_text()
        yield
    finally:
        process.kill()
        process.wait()
        for port in (*range(PORT, PORT + 4), *range(PORT + 10000, PORT + 10004)):
            for path in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                path.unlink()
