"""With what Windows lacks taken away. This imitates Windows, and doesn't run on it."""

import json
import subprocess
import sys

from pictomark.demo import PICTURES, RESPONSES
from tests.support import write_csv
from tests.test_calibrate import HEADER, marked_rows

# Libraries take their own POSIX paths on this machine, so only Pictomark's modules are refused.
AS_ON_WINDOWS = """
import builtins, ctypes, json, os, platform, signal, sys, types

MODULES = {"fcntl", "grp", "posix", "pty", "pwd", "readline", "resource", "syslog", "termios"}
MODULES |= {"tty", "celery", "kombu", "billiard"}
MISSING = {
    os: "fork getuid geteuid getgid killpg setsid uname chown fchmod mkfifo statvfs sysconf nice "
    "pread pwrite wait sched_getaffinity posix_fadvise posix_fallocate O_NOFOLLOW O_NONBLOCK "
    "O_DIRECTORY O_CLOEXEC O_TMPFILE",
    signal: "SIGKILL SIGHUP SIGPIPE SIGALRM SIGCHLD SIGSTOP SIGUSR1 SIGUSR2 alarm setitimer",
    ctypes: "CDLL",
}

def ours(depth=2):
    return sys._getframe(depth).f_globals.get("__name__", "").startswith("pictomark")

class Lacking(types.ModuleType):
    def __getattribute__(self, name):
        if name in MISSING[self].split() and ours():
            raise AttributeError(name)
        return super().__getattribute__(name)

def importing(name, *rest, real=builtins.__import__, **named):
    if name.partition(".")[0] in MODULES and ours():
        raise ModuleNotFoundError(name)
    return real(name, *rest, **named)

for module in MISSING:
    module.__class__ = Lacking
builtins.__import__ = importing
platform.system = lambda real=platform.system: "Windows" if ours() else real()

import pictomark
from pictomark.cli.app import app
from pictomark.demo import PICTURES

for name in pictomark.__all__:
    getattr(pictomark, name)
[result] = pictomark.Scorer.load().score(PICTURES / "cat.jpg", ["A cat is looking at us."])
print(result.decision)
for command in json.loads(sys.argv[1]):
    try:
        assert not app(command, standalone_mode=False)
    except pictomark.PictomarkError as error:
        print(command[0], error)
"""


def test_scoring_needs_nothing_of_posix_and_the_services_say_what_to_use(tmp_path, monkeypatch):
    monkeypatch.setenv("PICTOMARK_SECOND_READER", "false")
    labels, pictures = (
        write_csv(tmp_path / "x.csv", marked_rows(), HEADER),
        ["--pictures", PICTURES],
    )
    commands = [
        ["score", RESPONSES, *pictures, "--out", tmp_path / "results.xlsx"],
        ["calibrate", labels, *pictures, "--out", tmp_path / "calibrated"],
        ["serve"],
        ["worker"],
    ]
    command = [sys.executable, "-c", AS_ON_WINDOWS, json.dumps(commands, default=str)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    lines = done.stdout.splitlines()
    assert lines[0] == "on_topic"
    assert [line.split()[0] for line in lines if "WSL 2" in line] == ["serve", "worker"]
    assert (tmp_path / "results.xlsx").exists()
    assert list(tmp_path.glob("calibrated/*.json"))
