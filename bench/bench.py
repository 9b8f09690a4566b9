"""What a benchmark works with: its contenders' commands, the comparison, and its targets."""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from shutil import which

import inputs
from harness import Contender, time_in_turn

PEERS = Path(__file__).resolve().parent / "peers"
MISSING = Path("/not-installed")


@dataclass
class Bench:
    ranks: int
    repeats: int
    slow: bool
    compared: list[Contender] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)

    def mpi(self, program: str, *arguments: object) -> list[object]:
        return ["mpirun" if which(program) else MISSING, "-n", self.ranks, program, *arguments]

    def rankfold(self, name: str, *arguments: object, group: str = "all") -> Contender:
        output = ["-output" if arguments[0] == "streaming" else "-o", "out"]
        command = self.mpi("rankfold", *arguments, *output, "--report", "report.json")
        return Contender(name, command, group=group)

    def duckdb(self, query: str) -> Contender:
        script = (f"SET threads={self.ranks}; SET preserve_insertion_order=false; "
                  f"COPY ({query}) TO 'out' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');")
        return Contender("DuckDB", [fast_peers() / "duckdb", "-c", script])

    def clickhouse(self, query: str) -> Contender:
        modules = inputs.npm("chdb")
        script = f"{query} INTO OUTFILE 'out' FORMAT TSVRaw SETTINGS max_threads={self.ranks}"
        return Contender("ClickHouse", ["node" if modules else MISSING, PEERS / "clickhouse.js",
                                        script], environment={"NODE_PATH": str(modules)})

    def polars(self, script: str, *arguments: object) -> Contender:
        python = (inputs.conda("polars", "polars") or MISSING) / "python"
        return Contender("Polars", [python, PEERS / script, *arguments],
                         environment={"POLARS_MAX_THREADS": str(self.ranks)})

    def compare(self, *contenders: Contender) -> None:
        self.compared = time_in_turn(contenders, self.repeats)

    def target(self, what: str, value: float, least: float = 0, most: float = 1e99) -> None:
        met = least <= value <= most
        bound = f"at least {least:g}" if least else f"at most {most:g}"
        print(f"  {what}: {value:.3g} ({bound}: {'met' if met else 'MISSED'})")
        if not met:
            self.missed.append(what)

    def faster(self, ours: Contender, peer: Contender, least: float, figure: str = "wall") -> None:
        if peer.figures:
            what = "times as fast as" if figure == "wall" else "without loading, times as fast as"
            self.target(f"{what} {peer.name}", peer.median(figure) / ours.median(figure), least)


def spark_tools() -> tuple[Path, dict[str, str]]:
    """The folder with Spark's python and java, and the variables that they need."""
    tools = inputs.conda("spark", "pyspark", "openjdk=17") or MISSING
    return tools, {"SPARK_LOCAL_IP": "127.0.0.1", "JAVA_HOME": str(tools.parent / "lib" / "jvm")}


def fast_peers() -> Path:
    return inputs.conda("peers", "duckdb-cli", "networkit") or MISSING


def can_race_on_parquet() -> bool:
    trial = subprocess.run("rankfold wordcount /dev/null --output-format parquet", shell=True,
                           capture_output=True)
    if trial.returncode != 0 or fast_peers() == MISSING:
        print("  skipped: this needs DuckDB, and a build with Parquet")
        return False
    return True
