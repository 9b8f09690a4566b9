"""`python -m rankfold` is the command. So is the script that pip installs."""

import os
import signal
import sys

from ._launch import COMMAND


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(COMMAND, [COMMAND, *sys.argv[1:]])


if __name__ == "__main__":
    main()
