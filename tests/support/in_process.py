"""The other end of job_server.cpp, which runs jobs on ranks that stay alive."""

import os
import socket
import subprocess
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

RANKS = 5


def read_all(descriptor):
    with open(descriptor, "rb") as stream:
        return stream.read()


def write_all(descriptor, content):
    with suppress(BrokenPipeError), open(descriptor, "wb") as stream:
        stream.write(content)


class JobServer:
    def __init__(self, program, environment):
        address = uuid.uuid4().hex
        with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM) as listener:
            listener.bind("\0" + address)
            listener.listen()
            listener.settimeout(60)
            self.launcher = subprocess.Popen(["mpirun", "-n", str(RANKS), program, address],
                                             stdin=subprocess.DEVNULL, env=environment, cwd="/")
            ranks = [listener.accept()[0] for _ in range(RANKS)]
        self.ranks = sorted(ranks, key=lambda rank: rank.recv(1))
        for rank in ranks:
            rank.settimeout(300)

    def run(self, words, ranks, stdin, environment, first_signal):
        fields = [ranks, int(first_signal), os.getcwd(), len(words), *words,
                  *(f"{name}={value}" for name, value in environment.items())]
        request, path = tempfile.mkstemp()
        os.remove(path)
        os.write(request, b"".join(os.fsencode(str(field)) + b"\0" for field in fields))
        nothing = os.open(os.devnull, os.O_RDONLY)
        (from_input, to_input), (from_output, to_output), (from_errors, to_errors) = (
            os.pipe() for _ in range(3))
        for number, rank in enumerate(self.ranks[:ranks]):
            socket.send_fds(rank, [b"!"],
                            [nothing if number else from_input, to_output, to_errors, request])
        for descriptor in (request, nothing, from_input, to_output, to_errors):
            os.close(descriptor)
        with ThreadPoolExecutor(3) as pool:
            pool.submit(write_all, to_input, stdin)
            output, errors = pool.submit(read_all, from_output), pool.submit(read_all, from_errors)
            statuses = {b""}
            try:
                statuses = {rank.recv(1) for rank in self.ranks[:ranks]}
            finally:
                if b"" in statuses:  # a rank has died or hangs
                    self.launcher.terminate()
                    self.launcher.wait()
        assert len(statuses) == 1 and b"" not in statuses, errors.result().decode(errors="replace")
        return subprocess.CompletedProcess(words, ord(*statuses), output.result(), errors.result())

    def is_alive(self):
        return self.launcher.poll() is None

    def stop(self):
        if self.is_alive():
            for rank in self.ranks:
                socket.send_fds(rank, [b"!"], [0])
            assert self.launcher.wait(60) == 0
