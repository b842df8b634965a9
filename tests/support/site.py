"""The web application alone, on loopback and in this process. It starts far sooner than the command."""

import socket
from functools import cache
from threading import Thread

import uvicorn

from benchside.api.server import create_server

# It holds nothing of a home, and works out the API's routes on their first request, which takes a while.
application = cache(create_server)


class Site:
    def __enter__(self):
        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.server = uvicorn.Server(
            uvicorn.Config(application(), log_config=None, timeout_graceful_shutdown=1)
        )
        self.thread = Thread(target=self.server.run, args=([listener],))
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.server.should_exit = True
        self.thread.join()
