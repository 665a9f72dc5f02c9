"""Starts a program for a test to look at."""

import subprocess
import time

from harness import BUILD, EtchTest, environment

RING = dict(ETCH_OUTPUT="t.etch", ETCH_MODE="ring")


class LiveTest(EtchTest):
    def start(self, *argv, **variables):
        """Returns once the subject has served some requests and collected once."""
        return self.launch(BUILD / "bin/live_subject", *argv, **variables)

    def launch(self, *argv, **variables):
        """Returns once the program has said that it is ready."""
        subject = subprocess.Popen(
            list(map(str, argv)),
            cwd=self.folder,
            env=environment(**variables),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.addCleanup(subject.communicate)
        self.addCleanup(subject.kill)
        self.assertEqual(subject.stdout.readline(), b"ready\n")
        return subject

    def wait_for(self, look, holds):
        """Returns the first result of look() for which holds() is true."""
        deadline = time.monotonic() + 60
        while not holds(seen := look()):
            self.assertLess(time.monotonic(), deadline, seen)
            time.sleep(0.05)
        return seen
