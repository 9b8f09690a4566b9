"""Hosts in network namespaces, which share only the working directory and a slow network.

Not every kernel has netem, so packets pass through TUN devices and a router here that delays them.
This needs root and Open MPI.
"""

import fcntl
import os
import select
import struct
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

SUBNET = "10.213.0"  # exists only inside the namespaces
LAUNCHER = 254  # the host that runs mpirun
MTU = 65000  # few large packets keep the router cheap

# Stands in for ssh. A host has its own network, name, shared memory and scratch space.
AGENT = """#!/bin/sh
host={prefix}${{1##*.}}
shift
exec ip netns exec "$host" unshare --uts --ipc sh -c "hostname $host &&
  mount -t tmpfs none /dev/shm && mount --bind {home}/$host {home}/scratch && $*"
"""


def ip(*words: object) -> str:
    return subprocess.check_output(["ip", *map(str, words)], text=True)


def name_of(host: object) -> str:
    return f"rf{os.getpid()}h{host}"


@dataclass
class Network:
    home: Path
    delay: float  # in seconds, each way
    is_up: bool = True

    def route(self, devices: dict[int, int]) -> None:
        waiting: deque[tuple[float, bytes]] = deque()
        while self.is_up:
            pause = max(0, waiting[0][0] - time.monotonic()) if waiting else 0.1
            for device in select.select(list(devices.values()), [], [], pause)[0]:
                waiting.append((time.monotonic() + self.delay, os.read(device, MTU)))
            while waiting and waiting[0][0] <= time.monotonic():
                packet = waiting.popleft()[1]
                if packet[0] >> 4 == 4 and packet[19] in devices:  # IPv4, and its last byte
                    with suppress(OSError):
                        os.write(devices[packet[19]], packet)

    def mpirun(self, hosts: Iterable[int], *command: object) -> list[str]:
        """A Rankfold command with one rank on each host."""
        settings = {"plm_rsh_agent": f"{self.home}/agent", "plm_rsh_no_tree_spawn": "1",
                    "pml": "ob1", "btl": "tcp,self", "btl_tcp_if_include": f"{SUBNET}.0/24",
                    "oob_tcp_if_include": f"{SUBNET}.0/24", "mpi_yield_when_idle": "1"}
        return ["ip", "netns", "exec", name_of(LAUNCHER), "mpirun", "--allow-run-as-root",
                "--bind-to", "none",
                *(word for name, value in settings.items() for word in ("--mca", name, value)),
                "--host", ",".join(f"{SUBNET}.{host}" for host in hosts), *map(str, command),
                "--scratch", f"{self.home}/scratch"]


def add_host(host: int, stack: ExitStack) -> int:
    """Returns the router's end of its device."""
    set_interface, tun_without_header = 0x400454ca, 0x1001
    name = name_of(host)
    ip("netns", "add", name)
    stack.callback(ip, "netns", "delete", name)
    device = os.open("/dev/net/tun", os.O_RDWR)
    stack.callback(os.close, device)
    fcntl.ioctl(device, set_interface, struct.pack("16sH22x", name.encode(), tun_without_header))
    ip("link", "set", name, "netns", name)
    ip("-n", name, "addr", "add", f"{SUBNET}.{host}/24", "dev", name)
    ip("-n", name, "link", "set", name, "mtu", MTU, "up")
    ip("-n", name, "link", "set", "lo", "up")
    return device


@contextmanager
def private_network(home: Path, hosts: Iterable[int], delay: float) -> Iterator[Network]:
    with ExitStack() as stack:
        devices = {host: add_host(host, stack) for host in (*hosts, LAUNCHER)}
        for folder in ("scratch", *map(name_of, hosts)):
            (home / folder).mkdir()
        (home / "agent").write_text(AGENT.format(prefix=name_of(""), home=home))
        (home / "agent").chmod(0o755)
        network = Network(home, delay)
        router = threading.Thread(target=network.route, args=[devices])
        router.start()
        try:
            yield network
        finally:
            network.is_up = False
            router.join()
