"""Asks `preloaded` to run a module, and ends as that does. It imports little, since it starts so often."""

import marshal
import os
import socket
import sys


def ask(address, *arguments):
    request = {
        "arguments": list(arguments[arguments.index("-m") + 1 :]),
        "folder": os.getcwd(),  # noqa: PTH109
        "environment": dict(os.environ),
    }
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        socket.send_fds(connection, [b" "], (0, 1, 2))
        connection.sendall(marshal.dumps(request))
        status = int(connection.makefile().read())
    if status < 0:
        os.kill(os.getpid(), -status)
    sys.exit(status)


if __name__ == "__main__":
    ask(*sys.argv[1:])
