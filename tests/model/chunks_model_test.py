"""Checks every interleaving of the models with spin, and that each of their faults is found."""

import re
import shutil
import sys
from pathlib import Path

from harness import EtchTest

CHUNKS = Path(__file__).resolve().with_name("chunks.pml")
RETRACTION = CHUNKS.with_name("retraction.pml")


def shape(records, busy_events, quiet_events, has_reader):
    return [
        f"-DRECORDS={records}",
        f"-DBUSY_EVENTS={busy_events}",
        f"-DQUIET_EVENTS={quiet_events}",
        f"-DHAS_READER={int(has_reader)}",
    ]


# With everyone at once there are too many states to go round the ring more than once.
EVERYONE = shape(2, 5, 2, has_reader=True)
WRITERS = shape(1, 5, 2, has_reader=False)
READER = shape(2, 13, 0, has_reader=True)

FAULTS = {
    "FAULT_COMMITS_BEFORE_RECORD": WRITERS,
    "FAULT_COUNTS_APART_FROM_LENGTH": WRITERS,
    "FAULT_OWNS_BEFORE_RESET": WRITERS,
    "FAULT_RESETS_BEFORE_NEW_SERIAL": WRITERS,
    "FAULT_STORES_CLAIM_WITHOUT_SWAP": WRITERS,
    "FAULT_TAKES_OWNED_CHUNK": WRITERS,
    "FAULT_UNPARKS_WITHOUT_SERIAL": WRITERS,
    "FAULT_FORGETS_WHAT_IT_LEFT_OUT": READER,
    "FAULT_NO_SECOND_LOOK": READER,
    "FAULT_READS_RECORDS_BEFORE_COMMIT": READER,
}


class ChunksModelTest(EtchTest):
    def search(self, model, *definitions, optimisation="-O0"):
        """Returns what the verifier printed."""
        self.assertTrue(shutil.which("spin"), "spin is not installed; scripts/test installs it")
        self.execute("spin", *definitions, "-a", shutil.copy(model, self.folder))
        self.execute("cc", optimisation, "-w", "-DSAFETY", "-DMEMLIM=2000", "pan.c", "-o", "pan")
        return self.execute("./pan", "-n", "-w22").stdout

    def test_the_protocol_holds(self):
        shapes = [(CHUNKS, EVERYONE), (CHUNKS, WRITERS), (CHUNKS, READER), (RETRACTION, [])]
        for model, definitions in shapes:
            printed = self.search(model, *definitions, optimisation="-O1")
            self.assertIn("errors: 0", printed)
            self.assertNotRegex(printed, "not completed|too small")
            print(model.name, *definitions, re.search(r"\d+ states", printed)[0], file=sys.stderr)

    def test_each_fault_is_found(self):
        for model in (CHUNKS, RETRACTION):
            for fault in sorted(set(re.findall(r"FAULT_[A-Z_]+", model.read_text()))):
                with self.subTest(fault):
                    definitions = FAULTS[fault] if model == CHUNKS else []
                    printed = self.search(model, *definitions, f"-D{fault}")
                    self.assertIn("assertion violated", printed)
