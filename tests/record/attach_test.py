"""Whatever a client does, the host that the test started is unharmed.

These clients speak the protocol of src/format/attach.h themselves, so that they can get it wrong.
"""

import contextlib
import errno
import os
import random
import socket
import struct
import subprocess
import time

from harness import ETCH
from recording import TRACE, RecordingTest

NOBODY = 65534


def request(magic=0x3148435445, mode=0, max_bytes=0, categories=b""):
    return struct.pack("<QQQ4096s1024s", magic, mode, max_bytes, categories, b"")


def answer_of(client):
    try:
        answer = client.recv(4)
    except ConnectionResetError:  # reported once if the host left a message unread
        answer = client.recv(4)
    return -struct.unpack("<i", answer)[0]


class AttachTest(RecordingTest):
    def connect(self, host):
        client = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
        client.settimeout(30)
        client.connect(f"\0etch.{host.pid}")
        return client

    def send(self, client, message, *files):
        with contextlib.suppress(BrokenPipeError):  # it was refused first
            socket.send_fds(client, [message], [file.fileno() for file in files])
        return answer_of(client)

    def empty_file(self, name=TRACE, mode="w+b"):
        return self.enterContext(open(self.folder / name, mode))

    def wait_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def has_ticks(self):
        path = self.folder / TRACE
        return path.exists() and path.read_bytes()[1:5] == b"ETCH" and self.info()["spans"] > 0

    def assert_still_serves(self, host):
        client = self.connect(host)
        self.assertEqual(self.send(client, request(), self.empty_file()), 0)
        self.wait_until(self.has_ticks)
        client.shutdown(socket.SHUT_WR)
        self.assertEqual(client.recv(1), b"")
        self.assertTrue(self.info()["clean"])

    def test_there_is_no_socket_unless_it_is_asked_for(self):
        host = self.launch("stay_closed", ETCH_OUTPUT=TRACE)
        self.assertRaises(ConnectionRefusedError, self.connect, host)

    def test_another_user_is_refused(self):
        if os.geteuid() != 0:
            self.skipTest("only root can act as another user")
        host = self.launch("serve")
        file = self.empty_file()
        os.seteuid(NOBODY)
        try:
            client = self.connect(host)
        finally:
            os.seteuid(0)
        self.assertEqual(self.send(client, request(), file), errno.EPERM)
        self.assertEqual((self.folder / TRACE).read_bytes(), b"")
        self.finish(host)

    def test_a_client_that_dies_ends_its_session(self):
        host = self.launch("serve")
        command = [ETCH, "attach", str(host.pid), "-o", TRACE]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL) as client:
            try:
                self.wait_until(lambda: any(p.stat().st_size for p in self.folder.iterdir()))
            finally:
                client.kill()
        self.finish(host)

    def test_rubbish_is_refused(self):
        host = self.launch("serve")
        file = self.empty_file("unused")
        noise = random.Random(1).randbytes
        for message, files, error in [
            (b"hello", [], errno.EPROTO),
            (noise(len(request())), [file], errno.EPROTO),
            (request(), [], errno.EPROTO),
            (request(), [file] * 2, errno.EPROTO),
            (request(), [file] * 4, errno.EPROTO),
            (request()[:-1], [file], errno.EPROTO),
            (request() + noise(50_000), [file], errno.EPROTO),
            (request(mode=2**32), [file], errno.EPROTO),
            (request(categories=b"x" * 4096), [file], errno.EPROTO),
            (request(categories=b"-"), [file], errno.EINVAL),
            (request(max_bytes=1), [file], errno.EINVAL),
        ]:
            self.assertEqual(self.send(self.connect(host), message, *files), error, message[:24])
        self.assert_still_serves(host)
        self.finish(host)

    def test_only_an_empty_file_that_can_be_mapped_is_taken(self):
        host = self.launch("serve")
        notes = self.write("notes", "mine")
        for file in (self.empty_file("notes", "r+b"), self.empty_file("blind", "wb"), host.stdin):
            self.assertEqual(self.send(self.connect(host), request(), file), errno.EBADF)
        self.assertEqual(notes.read_text(), "mine")
        self.finish(host)

    def test_a_silent_client_keeps_no_other_out(self):
        host = self.launch("serve")
        silent = self.connect(host)
        self.assert_still_serves(host)
        silent.close()
        self.finish(host)

    def test_a_ninth_client_is_refused(self):
        host = self.launch("serve")
        clients, answers = [], []
        for number in range(9):
            clients.append(self.connect(host))
            answers.append(self.send(clients[-1], request(), self.empty_file(f"{number}.etch")))
        self.assertEqual(answers, [0] * 8 + [errno.EBUSY])
        for client in clients:
            client.close()
        self.finish(host)

    def test_the_socket_comes_back_after_the_host_closes_it(self):
        host = self.launch("close_socket_and_serve")
        time.sleep(1.2)  # the host looks twice a second
        self.assert_still_serves(host)
        self.finish(host)
