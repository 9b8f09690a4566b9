"""Runs a command as root in an emulated Linux whose kernel has NFS and cgroups.

The guest has no network card. It sees this machine's files, and nothing that it changes lasts.
/dev/vda is an empty disk. The exit status is the command's.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "rankfold" / "kernel"
MODULES = ["virtio_pci", "virtio_blk", "9pnet_virtio", "9p", "overlay", "crc32c_generic", "ext4",
           "veth", "nfsd", "nfsv4"]
TIME_LIMIT = 1500

# The second serial port carries the command's output, and the third its status.
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
for module in /modules/*; do insmod "$module"; done
mkdir /host /upper /work /guest
mount -t 9p -o ro,trans=virtio,cache=loose,msize=262144 host /host
mount -t tmpfs upper /upper
mkdir /upper/files /upper/work
mount -t overlay -o lowerdir=/host,upperdir=/upper/files,workdir=/upper/work guest /guest
cd /guest
for system in proc:proc sysfs:sys devtmpfs:dev tmpfs:run tmpfs:dev/shm devpts:dev/pts; do
  mkdir -p "${system#*:}"
  mount -t "${system%:*}" none "${system#*:}"
done
ln -s /proc/self/fd dev/fd
hostname guest
echo '127.0.0.1 localhost guest' >etc/hosts
ip link set lo up
cp /command /guest/run/command
exec switch_root /guest /bin/sh /run/command
"""
COMMAND = """cd {directory}
env -i {variables} {command} </dev/null >/dev/ttyS1 2>&1
echo $? >/dev/ttyS2
exec busybox poweroff -f
"""


def check(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE,
                          **options).stdout


def kernel():
    """The distribution's, unpacked once and never installed."""
    if not CACHE.exists():
        CACHE.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE.parent) as name:
            check("apt-get", "update", "-qq")
            needs = check("apt-cache", "depends", "linux-image-amd64", text=True)
            check("apt-get", "download", "-qq", "-o", "APT::Sandbox::User=root",
                  re.search(r"Depends: (\S+)", needs)[1], cwd=name)
            check("dpkg-deb", "--extract", *Path(name).glob("*.deb"), f"{name}/files")
            check("depmod", "-b", f"{name}/files", *os.listdir(f"{name}/files/lib/modules"))
            os.rename(f"{name}/files", CACHE)
    image, = CACHE.glob("boot/vmlinuz-*")
    return image, image.name.removeprefix("vmlinuz-")


def initial_files(directory, version, command):
    for name in ("bin", "modules"):
        (directory / name).mkdir(parents=True)
    shutil.copy(shutil.which("busybox"), directory / "bin")
    needed = check("modprobe", "-d", CACHE, "-S", version, "--show-depends", "-a", *MODULES,
                   text=True)
    for order, path in enumerate(dict.fromkeys(re.findall(r"^insmod (\S+)", needed, re.M))):
        shutil.copy(path, directory / "modules" / f"{order:02}-{Path(path).name}")
    variables = {"HOME": "/root", "PATH": "/usr/bin:/usr/sbin", "RANKFOLD_GUEST": "1",
                 "NO_COLOR": "1",
                 "RANKFOLD_EXPECTED_SKIPS": os.environ.get("RANKFOLD_EXPECTED_SKIPS", ".*"),
                 "RANKFOLD_BUILD": os.environ.get("RANKFOLD_BUILD", Path.cwd() / "build")}
    (directory / "command").write_text(COMMAND.format(
        directory=shlex.quote(os.getcwd()), command=shlex.join(command),
        variables=shlex.join(f"{name}={value}" for name, value in variables.items())))
    (directory / "init").write_text(INIT)
    (directory / "init").chmod(0o755)
    names = "".join(f"{path.relative_to(directory)}\n" for path in sorted(directory.rglob("*")))
    return check("busybox", "cpio", "-o", "-H", "newc", input=names.encode(), cwd=directory,
                 stderr=subprocess.DEVNULL)


def main(command):
    os.environ["PATH"] += ":/usr/sbin"
    image, version = kernel()
    with tempfile.TemporaryDirectory(prefix="rankfold-guest-") as name:
        home = Path(name)
        (home / "initrd").write_bytes(initial_files(home / "files", version, command))
        check("mkfs.ext4", "-q", home / "disk", "1G")
        subprocess.run([
            "qemu-system-x86_64", "-accel", "tcg", "-cpu", "max", "-smp", "2", "-m", "4G",
            "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot",
            "-kernel", image, "-initrd", home / "initrd",
            "-append", "console=ttyS0 quiet panic=-1 mitigations=off",
            "-drive", f"file={home}/disk,format=raw,if=virtio,cache=unsafe",
            "-virtfs",
            "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap",
            "-serial", f"file:{home}/console", "-serial", "stdio",
            "-serial", f"file:{home}/status"],
            stdin=subprocess.DEVNULL, timeout=TIME_LIMIT, check=True)
        status = (home / "status").read_text().strip()
        return int(status) if status else "the guest stopped:\n" + (home / "console").read_text()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
