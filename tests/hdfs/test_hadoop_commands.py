"""The commands that stand in for Hadoop's. Messages and statuses are those of Hadoop 3.4.2."""

import gzip
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest
from launch import BUILD, INPUTS, ROOT, environment, write

HOME = BUILD / "share/rankfold/hadoop"


def variables():
    return environment(PATH=f"{HOME}/bin:{os.environ['PATH']}", HADOOP_HOME=str(HOME), USER="ada",
                       RANKFOLD_HDFS="hdfs")


def shell(script):
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], capture_output=True, text=True,
                          stdin=subprocess.DEVNULL, timeout=120, env=variables())


def printed(script):
    result = shell(script)
    assert result.returncode == 0, result.stderr
    return result.stdout


def tree(root):
    return {str(path): path.is_file() and path.read_bytes() for path in Path(root).rglob("*")}


@pytest.fixture(autouse=True)
def some_files():
    for name, text in {"a": "hi\n", "e": "", "d/p1": "1\n", "d/p2": "222\n"}.items():
        write(f"hdfs/user/ada/{name}", text)
    write("local", "here\n")


def test_a_course_script():
    assert printed(f"""
        hdfs dfs -mkdir -p /books && hdfs dfs -put {INPUTS}/harbour.txt /books/
        for runner in "hadoop jar $HADOOP_HOME/share/hadoop/tools/lib/hadoop-streaming-*.jar" \\
                      "yarn jar /usr/lib/hadoop-mapreduce/hadoop-streaming.jar" "mapred streaming"
        do
          if hadoop fs -test -d counts; then hadoop fs -rm -r -skipTrash counts; fi
          $runner -files {INPUTS}/streaming/words.py -file {INPUTS}/streaming/sum.py \\
            -input 'hdfs://namenode:8020/books/*' -output counts -mapper words.py -reducer sum.py
        done
        hadoop fs -getmerge /user/ada/counts result && grep -x 'boats.4' result
        hadoop fs -ls -C counts""") == (
        "Deleted counts\n" * 2 + "boats\t4\ncounts/_SUCCESS\ncounts/part-00000\n")
    assert sorted(os.listdir()) == ["hdfs", "local", "result"]


@pytest.mark.parametrize("commands, gives", [
    ("-cat a 'd/*' 'hdfs:/user/ada/{a,e}' file://$PWD/local", "hi\n1\n222\nhi\nhere\n"),
    ("-ls -C", "a\nd\ne\n"), ("-ls -C -R -r /user/ada/d", "/user/ada/d/p2\n/user/ada/d/p1\n"),
    ("-ls -C -S ./d/", "d/p2\nd/p1\n"), ("-ls -C -d hdfs://n:9/user", "hdfs://n:9/user\n"),
    ("-du d", "2  2  d/p1\n4  4  d/p2\n"), ("-du -s -h /", "9  9  /\n"),
    ("-put local; -copyFromLocal -f local a; -cat local a", "here\nhere\n"),
    ("-put - /b <local; -cp /b d; -mv d/b c; -cat c; -ls -C d", "here\nd/p1\nd/p2\n"),
    ("-cp d n; -cp d n; -ls -R -C n", "n/d\nn/d/p1\nn/d/p2\nn/p1\nn/p2\n"),
    ("-get d; -copyToLocal a d/x; -cat file://$PWD/d/*", "1\n222\nhi\n"),
    ("-getmerge -nl a e d new/all; -fs file:/// -cat new/all", "hi\n\n\n1\n\n222\n\n"),
    ("-getmerge -nl -skip-empty-file . /dev/stdout", "hi\n\n"),
    ("-rm 'd/p*'; -rmdir d; -rm -f d 'x*'; -rmr a", "Deleted d/p1\nDeleted d/p2\nDeleted a\n"),
    ("-rmdir --ignore-fail-on-non-empty d; -touchz t e; -test -z t; -test -s a; -tail a", "hi\n")])
def test_file_commands(commands, gives):
    assert printed("hadoop fs " + commands.replace("; ", "; hadoop fs ")) == gives


def test_the_long_listing_and_text():
    write("hdfs/big", bytes(1500000))
    time = r"\d{4}-\d\d-\d\d \d\d:\d\d"
    assert re.fullmatch(rf"Found 2 items\n-rw[-rw]{{7}}   1 \S+ \S+      1.4 M {time} /big\n"
                        rf"drwx[-rwxs]{{6}}   - \S+ \S+          0 {time} /user\n",
                        printed("hadoop fs -ls -h /"))
    write("hdfs/z.gz", gzip.compress(b"zip\n"))
    sequence = ROOT / "tests/streaming/cases/sequencefile-bytes-as-hex/in.seq"
    assert printed(f"hadoop fs -text /z.gz a file://{sequence}") == (
        "zip\nhi\n69 64 31\thello\n")


@pytest.mark.parametrize("command, status, message", [
    ("-ls nope a", 1, "ls: `nope': No such file or directory"), ("-cat d", 1, "Is a directory"),
    ("-mkdir d", 1, "mkdir: `d': File exists"), ("-mkdir x/y", 1, "No such file"),
    ("-put local a", 1, "put: `a': File exists"), ("-put local x/", 1, "No such file"),
    ("-put local local a", 1, "Is not a directory"), ("-get a local", 1, "File exists"),
    ("-cp -f a a", 1, "identical"), ("-cp d d", 1, "subdirectory of itself"),
    ("-mv a e", 1, "mv: `e': File exists"), ("-mv a file://$PWD/b", 1, "target filesystem"),
    ("-rm d", 1, "rm: `d': Is a directory"), ("-rm -r /", 1, "root"), ("-rm 'x*'", 1, "No such"),
    ("-rmdir d", 1, "Directory is not empty"), ("-touchz a", 1, "Not a zero-length file"),
    ("-getmerge d nope local", 1, "No such file"), ("-test -e nope", 1, ""), ("-test -d a", 1, ""),
    ("-test a", 255, "No test flag"), ("-rm -rf d", 255, "Illegal option -rf"),
    ('-rm -r ""', 255, "empty string"), ("-cat", 255, "Not enough"), ("-foo", 255, "Unknown"),
    ("-ls s3a://bucket/", 1, "not a local path")])
def test_failures_change_nothing(command, status, message):
    before = tree(".")
    result = shell("hadoop fs " + command)
    assert result.returncode == status and message in result.stderr
    assert tree(".") == before


@pytest.mark.parametrize("command", [
    "fs -rm -r $PWD/outside", "fs -rm -r /../outside", "fs -rm -r ../../../outside",
    "fs -rm -r '/.*/outside'", "fs -rm -r '/{..,x}/outside'", "fs -rm -r '/.{.,}/outs*'",
    "fs -rm /in/link/secret", "fs -rm '/in/*/secret'", "fs -rm hdfs://n//../outside/secret",
    "fs -cat /in/link/secret", "fs -get /in copy", "fs -cp /in /copy", "fs -ls -R /", "fs -du /",
    "fs -getmerge /in/link all", "fs -put local /in/link", "fs -put -f local /in/dangling",
    "fs -touchz /in/dangling", "fs -mkdir -p /in/link/new", "fs -mv a /in/link",
    "fs -mv /in/link/secret b", "jar streaming.jar -input /in -output /out",
    "jar streaming.jar -input '/in/l*/*' -output /out",
    "jar streaming.jar -input a -output /in/link/out", "jar streaming.jar -input a -output /../out",
    "jar streaming.jar -files hdfs:///in -input a -output /out -mapper 'cat in/link/secret'"])
def test_no_path_leads_out(command):
    write("outside/secret", "private")
    os.mkdir("hdfs/in")
    os.symlink("../../outside", "hdfs/in/link")
    os.symlink("../../outside/new", "hdfs/in/dangling")
    result = shell("hadoop " + command)
    assert result.returncode != 0 and "private" not in result.stdout
    assert [name for name, text in tree(".").items() if text == b"private"] == ["outside/secret"]
    assert os.listdir("outside") == ["secret"] and not os.path.exists("out")


def test_removing_a_link_leaves_its_target():
    write("outside/secret", "private")
    for name in ("link", "user/link"):
        os.symlink(Path("outside").resolve(), f"hdfs/{name}")
    printed("hadoop fs -rm -r /link/ /user")
    assert os.listdir("hdfs") == [] and os.listdir("outside") == ["secret"]


def test_refusals():
    for command, named in [("hadoop jar wordcount.jar a b", "wordcount.jar"),
                           ("hdfs namenode -format", "namenode"),
                           ("RANKFOLD_HDFS= hadoop fs -ls /", "RANKFOLD_HDFS"),
                           ("RANKFOLD_HDFS=/ hadoop fs -ls /", "RANKFOLD_HDFS"),
                           ("mapred streaming -input local -output o", "/user/ada/local")]:
        result = shell(command)
        assert result.returncode == 1 and named in result.stderr


def test_a_task_can_read_its_own_input_by_name():
    assert printed("""mapred streaming -input a -output o -cacheFile 'd/p1#one' \\
                        -mapper 'sh -c "hadoop fs -cat $map_input_file; cat one"'
                      hadoop fs -cat 'o/part*'""") == "1\t\nhi\t\n"


def test_the_commands_that_mrjob_gives():
    """As its Hadoop runner does for a job of one step, on a terminal of its own."""
    write("job.py", "import sys\nfor line in sys.stdin:\n"
          "    print('reporter:counter:my.group,lines,1', file=sys.stderr)\n"
          "    print(line.strip())\n")
    assert re.match(r".*?([\d.]+)", printed("hadoop version"))[1] == "3.4.2"
    jar, = HOME.rglob("hadoop*streaming*.jar")
    base = "hdfs:///user/ada/tmp/mrjob/job.1"
    printed(f"hadoop fs -mkdir -p {base}/files/wd; hadoop fs -put job.py {base}/files/wd/job.py\n"
            f"hadoop fs -put local {base}/files/local")
    reader, writer = pty.openpty()
    job = subprocess.Popen(
        [HOME / "bin/hadoop", "jar", jar, "-files", f"{base}/files/wd/job.py#job.py", "-input",
         f"{base}/files/local", "-output", f"{base}/output", "-mapper", "python3 job.py --mapper",
         "-reducer", "python3 job.py --reducer"], stdout=writer, stderr=writer, env=variables())
    assert job.wait(120) == 0
    log = os.read(reader, 1 << 16).decode().replace("\r\n", "\n")
    block = re.search(r"^\S+ \S+ INFO mapreduce.Job: Counters: (\d+)\n((?:\t.*\n)+)", log, re.M)
    assert block[2].count("=") == int(block[1]) and "\tmy.group\n\t\tlines=2\n" in block[2]
    assert "\t\tMap input records=1\n" in block[2]
    assert log.endswith(" Output directory: hdfs://localhost/user/ada/tmp/mrjob/job.1/output\n")
    listed = re.findall(r" \d\d:\d\d (.*)", printed(f"hadoop fs -ls -R {base}/output"))
    assert listed == [f"{base}/output/_SUCCESS", f"{base}/output/part-00000"]
    assert printed(f"hadoop fs -cat {listed[1]}") == "here\t\n"
    assert printed(f"hadoop fs -du {listed[1]}").split()[0] == "6"
    printed(f"hadoop fs -rm -R -f -skipTrash {base}")
    assert os.listdir("hdfs/user/ada/tmp/mrjob") == []
