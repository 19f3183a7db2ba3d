"""Calls GetServerInfo over a WebSocket with TLS, and writes the bytes that come back.

Usage: web_caller.py 127.0.0.1:PORT AUTHORITY CERTIFICATE KEY. The last two may be empty.
"""

import socket
import ssl
import sys


def field(number, content):
    return bytes([number << 3 | 2, len(content)]) + content


def frame(message):
    """A binary one, masked with zeros."""
    return bytes([0x82, 0x80 | len(message), 0, 0, 0, 0]) + message


address, authority, certificate, key = sys.argv[1:]
context = ssl.create_default_context(cafile=authority)
if certificate:
    context.load_cert_chain(certificate, key)
plain = socket.create_connection(("127.0.0.1", int(address.split(":")[1])), timeout=60)
with context.wrap_socket(plain, server_hostname="127.0.0.1") as secure:
    secure.sendall(f"GET /rpc HTTP/1.1\r\nHost: {address}\r\nUpgrade: websocket\r\n"
                   "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                   "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode())
    answers = secure.makefile("rb")
    while answers.readline().strip():
        pass
    secure.sendall(frame(field(1, field(1, b"GetServerInfo"))) + frame(field(2, b"")))
    last = False
    while not last:
        kind, size = answers.read(2)
        body = answers.read(int.from_bytes(answers.read(2), "big") if size == 126 else size)
        sys.stdout.buffer.write(body)
        last = bool(kind & 0x80 and body)
