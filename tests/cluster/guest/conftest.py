"""An NFS server and two clients that cache on their own, as two nodes do.

A test runs in the exported directory itself, so what it finds there is the truth.
"""

import os
import subprocess
from pathlib import Path

import pytest
from launch import wait_for

EXPORT = "/shared"

# The addresses exist only inside the guest. Each client has a network and a name of its own, and so
# its own state on the server.
SET_UP = f"""
mkdir -p {EXPORT} /run/rpcbind
mount /dev/vda {EXPORT}
mount -t nfsd nfsd /proc/fs/nfsd
echo '{EXPORT} 10.213.0.0/16(rw,sync,fsid=0,no_root_squash,no_subtree_check)' >/etc/exports
for n in 0 1; do
  ip netns add client$n
  ip link add server$n up type veth peer name eth0 netns client$n
  ip addr add 10.213.$n.1/24 dev server$n
  ip -n client$n addr add 10.213.$n.2/24 dev eth0
  ip -n client$n link set eth0 up
done
exportfs -r
rpc.mountd --no-nfs-version 3
rpc.nfsd --no-nfs-version 3 --grace-time 10 4
echo Y >/proc/fs/nfsd/v4_end_grace
for n in 0 1; do
  mkdir -p /mnt/client$n
  nsenter --net=/run/netns/client$n unshare --uts sh -c \\
    "hostname client$n && mount.nfs 10.213.$n.1:/ /mnt/client$n"
done
"""

# Runs a command where the export is seen through one client: the one named, or the rank's.
ON_NODE = f"""#!/bin/sh
node=${{NODE:-$((OMPI_COMM_WORLD_RANK % 2))}}
exec unshare --mount sh -c 'mount --bind "/mnt/client$0" {EXPORT} && cd "$PWD" && exec "$@"' \\
  "$node" "$@"
"""


@pytest.fixture(scope="session")
def nfs():
    if "RANKFOLD_GUEST" not in os.environ:
        pytest.skip("runs only in the guest; see ./dev test-cluster")
    subprocess.run(["sh", "-ec", SET_UP], check=True)
    wait_for(Path("/mnt/client1/lost+found").exists)
    Path("/usr/bin/on-node").write_text(ON_NODE)
    Path("/usr/bin/on-node").chmod(0o755)
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
                      OMPI_MCA_rmaps_base_oversubscribe="1", OMPI_MCA_pml="ob1",
                      OMPI_MCA_btl="self,tcp", OMPI_MCA_btl_tcp_if_include="lo",
                      OMPI_MCA_oob_tcp_if_include="lo", OMPI_MCA_mpi_yield_when_idle="1",
                      HWLOC_COMPONENTS="-gl,-opencl,-pci,-xml_libxml")


@pytest.fixture(autouse=True)
def in_shared_directory(nfs, in_empty_directory, tmp_path, monkeypatch):
    directory = Path(EXPORT, tmp_path.name)
    directory.mkdir()
    for client in Path("/mnt").glob("client*"):
        os.listdir(client)
    monkeypatch.chdir(directory)
