"""Credentials, refusals, and a server that misbehaves."""

import itertools
import os
import random
import signal
import ssl
import subprocess
import threading
import time
from pathlib import Path

import private_s3
import pytest
from launch import (RANKFOLD, environment, failure, only_message, output, random_words, start,
                    succeed, write)
from private_s3 import KEY_ID, SECRET
from s3_proxy import error, proxy

pytestmark = pytest.mark.launched
WORDS = random_words(600_000, 50_000).encode()
NO_KEYS = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}
TOKEN = "FwoG/session+token=="


def test_refusals_say_why(s3):
    name = s3.put("a.txt", b"a")
    local = write("a.txt", "a")
    for job in (("s3://absent/a.txt",), (local, "-o", "s3://absent/out/")):
        assert "there is no bucket absent" in failure("wordcount", *job, ranks=2)
    for job in ((name,), (local, "-o", s3 / "out.tsv")):
        assert "found no credentials" in failure("wordcount", *job, env=NO_KEYS)
        wrong = failure("wordcount", *job, env={"AWS_SECRET_ACCESS_KEY": "not-the-secret"})
        assert "refused (403 SignatureDoesNotMatch" in wrong and "not-the-secret" not in wrong
    assert "only one of" in failure("wordcount", name, env={"AWS_SECRET_ACCESS_KEY": ""})
    assert "s3://BUCKET/KEY" in failure("wordcount", "s3:/data/a.txt", status=2)
    assert "127.0.0.1:1" in failure("wordcount", name, env=private_s3.variables(port=1))


def test_without_credentials_requests_are_unsigned(s3):
    public = private_s3.Folder("public", s3.prefix)
    public.put("a.txt", b"open")
    assert output("wordcount", public / "", env=NO_KEYS, ranks=2) == "open\t1\n"


@pytest.mark.parametrize("reply", [
    error(301, "PermanentRedirect", headers={"x-amz-bucket-region": "eu-west-1"}),
    (400, {}, b"<Error><Code>AuthorizationHeaderMalformed</Code><Region>eu-west-1</Region></Error>")
])
def test_each_bucket_has_its_own_region(s3, reply):
    name = s3.put("a.txt", b"a")
    other = private_s3.Folder("public", s3.prefix)

    def by_bucket(it):
        if ("/eu-west-1/" in it.headers["authorization"]) != it.path.startswith("/data"):
            return reply if it.path.startswith("/data") else error(403, "AccessDenied")

    with proxy(by_bucket) as amazon:
        succeed("wordcount", name, "-o", other / "out.tsv", env=amazon.env, ranks=2)
    assert other.get("out.tsv") == b"a\t1\n"
    assert sum("/eu-west-1/" not in it.headers["authorization"] and it.path.startswith("/data")
               for it in amazon.seen) <= 3


def test_profiles_and_session_tokens(s3):
    name = s3.put("a.txt", b"a")
    with proxy() as strict:
        write(".aws/credentials", f"[default]\naws_access_key_id=X\naws_secret_access_key=Y\n"
              f"[work]\r\naws_access_key_id = {KEY_ID}\r\n# note\r\n"
              f"aws_secret_access_key = {SECRET}\r\naws_session_token = {TOKEN}\r\n")
        write(
            ".aws/config", f"[profile work]\nregion = eu-north-1\nservices = own\n[services own]\n"
            f"s3 =\n  endpoint_url = {strict.env['AWS_ENDPOINT_URL']}\n"
            "[profile admin]\nrole_arn = arn:aws:iam::1:role/admin\n")
        env = {**NO_KEYS, "AWS_ENDPOINT_URL": "", "AWS_PROFILE": "work"}
        succeed("wordcount", name, "-o", s3 / "out.tsv", "--report", "report.json", env=env,
                ranks=2)
    assert s3.get("out.tsv") == b"a\t1\n"
    assert all(it.headers["x-amz-security-token"] == TOKEN and
               "/eu-north-1/" in it.headers["authorization"] for it in strict.seen)
    assert not any(secret in Path("report.json").read_text() for secret in (SECRET, TOKEN))
    assert "export-credentials" in failure("wordcount", name,
                                           env={**NO_KEYS, "AWS_PROFILE": "admin"})
    assert "the profile" in failure("wordcount", name, env={"AWS_PROFILE": "nobody"})


def test_keys_that_are_renewed_during_a_job(s3):
    def keys(token):
        write(".aws/credentials", f"[default]\naws_access_key_id={KEY_ID}\n"
              f"aws_secret_access_key={SECRET}\naws_session_token={token}\n")

    def expire(it):
        if it.reads and it.headers["x-amz-security-token"] == "earlier":
            keys("later")
            return error(400, "ExpiredToken")

    keys("earlier")
    with proxy(expire) as server:
        assert output("wordcount", s3.put("a", b"a"), env={**server.env, **NO_KEYS}) == "a\t1\n"


def test_no_secret_is_shown_or_redirected(s3):
    name = s3.put("a.txt", b"a")
    with proxy() as other:
        moved = (307, {"location": other.env["AWS_ENDPOINT_URL"] + s3.target("a.txt")}, b"")
        for reply, words in ((moved, "follows no redirect"),
                             (error(403, "InvalidToken", f" {TOKEN} {SECRET}"), "(hidden)")):
            with proxy(lambda _: reply) as server:
                message = failure("wordcount", name, env={**server.env, "AWS_SESSION_TOKEN": TOKEN})
            assert words in message and TOKEN not in message and SECRET not in message
    assert not other.seen
    inline = f"s3n://{KEY_ID}:{SECRET}@data/a.txt"
    for job in (("wordcount", inline), ("wordcount", name, "-o", inline),
                ("wordcount", name, "--checkpoint", inline),
                ("streaming", "-input", inline, "-output", "out"),
                ("streaming", "-input", name, "-output", "out", "-files", inline)):
        assert "EXAMPLE" not in failure(*job, status=2)


def test_certificates_are_verified(s3):
    subprocess.run("openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj "
                   "/CN=test -addext subjectAltName=IP:127.0.0.1".split(), check=True,
                   capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    name = s3.put("a.txt", b"a")
    with proxy(tls=tls) as server:
        assert "certificate" in failure("wordcount", name, env=server.env)
        assert not server.seen
        succeed("wordcount", name, "-o", s3 / "out.tsv",
                env={**server.env, "AWS_CA_BUNDLE": "cert.pem"})
    assert s3.get("out.tsv") == b"a\t1\n"


def test_ranks_that_would_ask_different_servers(s3):
    job = [str(RANKFOLD), "wordcount", write("a.txt", "a"), "-o", s3 / "out.tsv"]
    result = subprocess.run(
        ["mpirun", "-n", "1", *job, ":", "-n", "1", "env", "AWS_ENDPOINT_URL=http://127.0.0.1:1",
         *job], capture_output=True, env=environment())
    assert "different S3 endpoints" in only_message(result.stderr)


@pytest.mark.parametrize("ranks", (1, 3))
def test_passing_faults_change_nothing(s3, ranks):
    def cut_short(it, end):
        reply = it.forward()
        it.send(reply, len(reply[2]) // 2)
        end()

    faults = [lambda it: error(503, "SlowDown"), lambda it: error(500, "InternalError"),
              lambda it: it.reset(), lambda it: it.stall(), lambda it: it.forward() and it.reset(),
              lambda it: error(200, "InternalError") if it.completes else None,
              lambda it: cut_short(it, it.reset if it.reads else it.stall) if it.reads else None,
              lambda it: cut_short(it, it.stall) if it.reads else None]
    turns = itertools.cycle(faults)
    draw = random.Random(ranks)

    def sometimes(it):
        fault = next(turns) if draw.random() < 0.3 else lambda it: None
        # An upload whose id is lost cannot be aborted.
        return error(503, "SlowDown") if fault is faults[4] and "uploads" in it.query else fault(it)

    s3.put("in/words.txt", WORDS)
    expected = output("wordcount", write("words.txt", WORDS)).encode()
    with proxy(sometimes) as server:
        for _ in range(2):
            succeed("wordcount", s3 / "in/", "-o", s3 / "out/", "--overwrite", ranks=ranks,
                    env={**server.env, "RANKFOLD_S3_TIMEOUT": "0.5", "AWS_MAX_ATTEMPTS": "20"})
    written = {key: data for key, data in s3.contents().items() if key.startswith("out/")}
    assert b"".join(written.values()) == expected and len(written) == ranks + 1


@pytest.mark.parametrize("fault, words", [
    (lambda it: error(503, "SlowDown"), "503 SlowDown"), (lambda it: it.stall(), "stalled")])
def test_retries_have_a_bound(s3, fault, words):
    name = s3.put("a.txt", b"a")
    with proxy(lambda it: fault(it) if it.reads else None) as server:
        message = failure("wordcount", name,
                          env={**server.env, "AWS_MAX_ATTEMPTS": "3", "RANKFOLD_S3_TIMEOUT": "0.3"})
    assert f"cannot read {name} in 3 attempts" in message and words in message
    assert sum(it.reads for it in server.seen) == 3


@pytest.mark.parametrize("ignored", ((), ("if-match",)))
def test_an_object_that_changes_fails_the_job(s3, ignored):
    name = s3.put("words.txt", WORDS)
    changed = threading.Lock()

    def change_midway(it):
        if it.reads and not it.headers["range"].startswith("bytes=0-") and changed.acquire(False):
            s3.put("words.txt", WORDS.replace(b"w", b"x"))
        return it.forward(without=ignored)

    with proxy(change_midway) as server:
        message = failure("wordcount", name, "-o", "out.tsv", env=server.env, ranks=2)
    assert f"{name} was replaced" in message


def test_a_server_that_ignores_ranges_gives_no_wrong_result(s3):
    name = s3.put("words.txt", WORDS)
    with proxy(lambda it: it.forward(without=["range"])) as server:
        assert "another range" in failure("wordcount", name, env=server.env, ranks=2)


@pytest.mark.parametrize("name, has_earlier", [("out/", False), ("out/", True), ("out.tsv", True)])
def test_a_refusal_at_any_step_leaves_what_was_there(s3, name, has_earlier):
    text = write("words.txt", random_words(2000, 500))
    if has_earlier:
        succeed("wordcount", write("earlier.txt", random_words(900, 300)), "-o", s3 / name, ranks=3)
    before = s3.contents()
    job = ("wordcount", text, "-o", s3 / name, "--overwrite")
    for step in range(40):
        steps = itertools.count()

        def refuse_one(it):
            tidies = it.command == "DELETE" and ("uploadId" in it.query or ".earlier" in it.path)
            if it.command not in ("GET", "HEAD") and not tidies and next(steps) == step:
                return error(403, "AccessDenied")

        with proxy(refuse_one) as server:
            running = start(*job, ranks=2, env=environment(**server.env))
            _, messages = running.communicate()
        assert not s3.open_uploads()
        if running.returncode == 0:
            break
        assert "access was refused" in only_message(messages)
        assert s3.contents() == before, step
    assert step == next(steps) > 3
    assert b"".join(s3.contents().values()).decode() == output("wordcount", text)


@pytest.mark.parametrize("name, rival", [("out/", "out/part-00000"), ("out.tsv", "out.tsv")])
def test_of_two_runs_with_one_output_the_second_fails(s3, name, rival):
    with proxy(lambda it: it.completes and s3.put(rival, b"first") and None) as server:
        message = failure("wordcount", write("words.txt", WORDS), "-o", s3 / name, "--report",
                          "report.json", env=server.env, ranks=2)
    assert "already exists" in message
    assert s3.contents() == {rival: b"first"} and not s3.open_uploads()


def test_an_interruption_aborts_the_uploads(s3):
    uploading = threading.Event()
    with proxy(lambda it: "partNumber" in it.query and (uploading.set() or it.stall())) as server:
        job = start("wordcount", "-n", "2", write("words.txt", WORDS), "-o", s3 / "out/",
                    env=environment(**server.env))
        assert uploading.wait(60) and s3.open_uploads()
        os.kill(job.pid, signal.SIGTERM)
        assert job.wait(60) == 1
    assert not s3.contents() and not s3.open_uploads()


def test_signatures_of_tokens_with_a_plus_and_of_copied_ranges(s3):
    def page_by_page(it):
        if it.query.get("continuation-token") == "a+b/c=":
            return 200, {}, b"<ListBucketResult/>"
        if it.query.get("prefix") == s3.prefix + "in/":
            more = (b"<IsTruncated>true</IsTruncated>"
                    b"<NextContinuationToken>a+b/c=</NextContinuationToken>")
            return 200, {}, it.forward()[2].replace(b"<IsTruncated>false</IsTruncated>", more)

    s3.put("in/a+b c", b"a")
    s3.put("out/part-00000", bytes(129 << 20))
    s3.put("out/_SUCCESS", b"")
    with proxy(page_by_page) as strict:
        succeed("wordcount", s3 / "in/", "-o", s3 / "out/", "--overwrite", env=strict.env)
    assert any("continuation-token" in it.query for it in strict.seen)
    assert any("x-amz-copy-source-range" in it.headers for it in strict.seen)
    assert s3.get("out/part-00000") == b"a\t1\n"


def test_the_server_refuses_a_damaged_upload(s3):
    def flip_a_bit(it):
        if "partNumber" in it.query:
            it.body = bytes([it.body[0] ^ 1]) + it.body[1:]

    with proxy(flip_a_bit) as server:
        assert "Digest" in failure("wordcount", write("in", "a"), "-o", s3 / "out", env=server.env)
    assert not s3.contents()


def test_a_server_that_asks_to_slow_down_gets_fewer_requests_for_as_long(s3):
    lock, active, crowds = threading.Lock(), set(), []

    def slow_down(it):
        if "uploads" not in it.query or "part-" not in it.path or len(crowds) >= 96:
            return None
        with lock:
            active.add(it)
            crowds.append(len(active))
        time.sleep(1 if len(crowds) <= 8 else 0.03)
        active.discard(it)
        return error(503, "SlowDown")

    write("in.csv", "k,v\n" + "".join(f"{n},1\n" for n in range(8)))
    with proxy(slow_down) as server:  # so each of eight is refused more often than it has attempts
        succeed("filter", "in.csv", "-o", s3 / "out/", "--partition-by", "k", env=server.env)
    assert max(crowds[:8]) > 2 and max(crowds[16:]) == 1
    assert len(s3.contents()) == 9


@pytest.mark.parametrize("name", ["out/", "out.tsv"])
@pytest.mark.parametrize("status", [409, 501])
def test_conditional_writes_that_fail(s3, name, status):
    spoiled = []

    def refuse(it):
        if it.completes and status == 501 and "if-none-match" in it.headers:
            return error(501, "NotImplemented")
        if it.completes and status == 409 and spoiled in ([], [it.query["uploadId"]]):
            spoiled[:] = [it.query["uploadId"]]
            return error(409, "ConditionalRequestConflict")

    job = ["wordcount", write("words.txt", WORDS), "--report", "report.json"]
    with proxy(refuse) as server:
        succeed(*job, "-o", s3 / name, env=server.env, ranks=2)
    assert b"".join(s3.contents().values()).decode() == output(*job)
    assert not s3.open_uploads()
    with proxy(lambda it: it.completes and s3.put("late", b"first")
               and error(status, "Refused")) as server:
        assert "already exists" in failure(*job, "-o", s3 / "late", env=server.env)
    assert s3.get("late") == b"first"


def test_a_role_is_never_dropped_for_the_keys_beside_it(s3):
    name = s3.put("a.txt", b"a")
    write(".aws/credentials",
          f"[default]\naws_access_key_id={KEY_ID}\naws_secret_access_key={SECRET}\n")
    assert "TOKEN_FILE" in failure("wordcount", name,
                                   env={**NO_KEYS, "AWS_WEB_IDENTITY_TOKEN_FILE": "t"})
    write(".aws/config",
          "[default]\nrole_arn = arn:aws:iam::1:role/reader\nsource_profile = default\n")
    assert "role_arn" in failure("wordcount", name, env=NO_KEYS)
    assert output("wordcount", name) == "a\t1\n"  # keys in variables win, as for AWS's command
