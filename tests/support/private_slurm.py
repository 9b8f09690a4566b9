import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from launch import BUILD, ROOT, wait_for

CONFIGURATION = """
ClusterName=rankfold
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={home}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=400
SchedulerParameters=sched_interval=1,batch_sched_delay=0
ReturnToService=2
MailProg=/bin/true
StateSaveLocation={home}/state
SlurmctldPidFile={home}/slurmctld.pid
SlurmctldLogFile={home}/slurmctld.log
SlurmdSpoolDir={home}/%n/spool
SlurmdPidFile={home}/%n/pid
SlurmdLogFile={home}/%n/log
TmpFS={home}/%n/tmp
NodeName=a NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[1]} CPUs=2 RealMemory=2000
NodeName=b NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[2]} CPUs=2 RealMemory=2000
PartitionName=all Nodes=a,b Default=YES State=UP
"""


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                for _ in range(count)]


@pytest.fixture(scope="session")
def slurm():
    """A private two-node cluster on loopback. Gives a function that runs one of its commands."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rankfold-slurm-")))
        home.chmod(0o755)
        for directory in ("state", "a/spool", "a/tmp", "b/spool", "b/tmp", "bin"):
            (home / directory).mkdir(parents=True)
        (home / "slurm.conf").write_text(CONFIGURATION.format(
            host=socket.gethostname().split(".")[0], home=home, ports=free_ports(3)))
        (home / "munge.key").touch(0o600)
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "bin/rankfold-combining").symlink_to(ROOT / "bench/combining.py")
        variables = {
            **os.environ, "SLURM_CONF": str(home / "slurm.conf"),
            "PATH": f"{BUILD}:{home}/bin:/usr/bin:/usr/sbin:{os.environ['PATH']}",
            "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "tcp,self", "OMPI_MCA_btl_tcp_if_include": "lo",
            "OMPI_MCA_mpi_yield_when_idle": "1"}

        def start(program, *arguments):
            daemon = subprocess.Popen([shutil.which(program, path=variables["PATH"]), *arguments],
                                      env=variables, stdin=subprocess.DEVNULL,
                                      stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            stack.callback(daemon.wait, 60)
            stack.callback(daemon.terminate)

        def call(*command, **more):
            return subprocess.run(list(map(str, command)), env={**variables, **more}, text=True,
                                  capture_output=True, timeout=300)

        start("munged", "--foreground", "--force", f"--socket={home}/munge.socket",
              *(f"--{name}-file={home}/munge.{name}" for name in ("key", "pid", "seed")))
        wait_for((home / "munge.socket").exists)
        start("slurmctld", "-D")
        for node in "ab":
            start("slurmd", "-D", "-N", node)
        wait_for(lambda: call("sinfo", "-h", "-o", "%D %t").stdout == "2 idle\n")
        yield call
        call("scancel", "--user", "root")
        wait_for(lambda: not call("squeue", "-h").stdout)
