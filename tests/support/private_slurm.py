"""A private two-node Slurm on loopback, and what the tests do with it."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from launch import BUILD, ROOT, wait_for

CONFIGURATION = """
ClusterName=rankfold
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={home}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
{settings}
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


@contextmanager
def private_slurm(settings, files=None, on_node=lambda number: []):
    """Gives a Cluster. `on_node` gives the words to put before a node's daemon."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rankfold-slurm-")))
        home.chmod(0o755)
        for directory in ("state", "a/spool", "a/tmp", "b/spool", "b/tmp"):
            (home / directory).mkdir(parents=True)
        (home / "slurm.conf").write_text(CONFIGURATION.format(
            host=socket.gethostname().split(".")[0], home=home, ports=free_ports(3),
            settings=settings))
        for name, content in (files or {}).items():
            (home / name).write_text(content)
        (home / "munge.key").touch(0o600)
        (home / "munge.key").write_bytes(os.urandom(128))
        variables = {
            **os.environ, "SLURM_CONF": str(home / "slurm.conf"),
            "PATH": f"{BUILD}:/usr/bin:/usr/sbin:{os.environ['PATH']}",
            "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "tcp,self", "OMPI_MCA_btl_tcp_if_include": "lo",
            "OMPI_MCA_mpi_yield_when_idle": "1"}

        def start(program, *arguments):
            daemon = subprocess.Popen([shutil.which(program, path=variables["PATH"]), *arguments],
                                      env=variables, stdin=subprocess.DEVNULL,
                                      stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            stack.callback(daemon.wait, 60)
            stack.callback(daemon.terminate)

        start("munged", "--foreground", "--force", f"--socket={home}/munge.socket",
              *(f"--{name}-file={home}/munge.{name}" for name in ("key", "pid", "seed")))
        wait_for((home / "munge.socket").exists)
        start("slurmctld", "-D")
        for number, node in enumerate("ab"):
            start(*on_node(number), "slurmd", "-D", "-N", node)
        cluster = Cluster(variables)
        wait_for(lambda: cluster.call("sinfo", "-h", "-o", "%D %t").stdout == "2 idle\n", 200)
        yield cluster
        cluster.call("scancel", "--user", "root")
        wait_for(lambda: not cluster.call("squeue", "-h").stdout)


class Cluster:
    def __init__(self, variables):
        self.variables = variables

    def call(self, *command, stdin="", **more):
        return subprocess.run(list(map(str, command)), env={**self.variables, **more}, text=True,
                              input=stdin, capture_output=True, timeout=300)

    def submit(self, script, *arguments, settings=(), **variables):
        result = self.call("sbatch", "--parsable", "--nodes=2", "--ntasks-per-node=2",
                           "--output=log", *settings, ROOT / "slurm" / script, *arguments,
                           **variables)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def field(self, job, name):
        time.sleep(0.1)
        words = self.call("scontrol", "show", "job", job).stdout.split()
        return dict(word.split("=", 1) for word in words if "=" in word)[name]

    def ending(self, job):
        """Its exit status and signal, such as 0:0."""
        wait_for(lambda: self.field(job, "JobState") in ("COMPLETED", "FAILED"), 400)
        return self.field(job, "ExitCode")

    def complete(self, *arguments, **options):
        assert self.ending(self.submit(*arguments, **options)) == "0:0", Path("log").read_text()

    def signal_once_it_saves(self, job, directory):
        before = set(Path(directory).glob("state-*"))
        wait_for(lambda: set(Path(directory).glob("state-*")) - before, 200)
        self.call("scancel", "--signal=USR1", job)

    def release_once_requeued(self, job):
        wait_for(lambda: self.field(job, "Restarts") == "1"
                 and self.field(job, "JobState") == "PENDING", 200)
        # Cuts Slurm's two-minute wait, but not to nothing: a node refuses to start a job in the
        # second in which it revoked that job's credential.
        self.call("scontrol", "update", f"job={job}", "StartTime=now+3")
