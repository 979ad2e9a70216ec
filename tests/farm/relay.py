"""Stands between a peer and a test's coordinator on loopback, to count, stall and cut what passes."""

import socket
import threading
from contextlib import suppress

from farm import free_ports


class Relay:
    def __init__(self, farm):
        self.port = free_ports()
        self.address = f"127.0.0.1:{self.port}"
        self.bulk_bytes = 0
        self.control_bytes = 0
        self.cut_bulk_at = None  # Once, when this many bytes have passed.
        self.cuts = 0
        self.up = True
        self.sockets = []
        self.listeners = [socket.create_server(("127.0.0.1", self.port + offset)) for offset in (0, 2)]
        for listener, offset in zip(self.listeners, (0, 2), strict=True):
            threading.Thread(
                target=self.accept, args=(listener, farm.port + offset, offset == 2), daemon=True
            ).start()

    def accept(self, listener, port, is_bulk):
        with suppress(OSError):
            while True:
                near = listener.accept()[0]
                try:
                    far = socket.create_connection(("127.0.0.1", port)) if self.up else None
                except OSError:
                    far = None
                if far is None:
                    near.close()
                    continue
                self.sockets += [near, far]
                for pair in ((near, far), (far, near)):
                    threading.Thread(target=self.pump, args=(*pair, is_bulk), daemon=True).start()

    def pump(self, source, sink, is_bulk):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self.bulk_bytes += len(data) * is_bulk
                self.control_bytes += len(data) * (not is_bulk)
                if is_bulk and self.cut_bulk_at is not None and self.bulk_bytes >= self.cut_bulk_at:
                    self.cut_bulk_at = None
                    self.cuts += 1
                    break
                sink.sendall(data)
        shut(source, sink)

    def cut(self):
        self.up = False
        shut(*self.sockets)

    def close(self):
        self.cut()
        shut(*self.listeners)
        for end in self.listeners + self.sockets:
            end.close()


def shut(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
