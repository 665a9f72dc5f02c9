"""The library arrives by dlopen, and its users leave by dlclose."""

import shutil

from harness import BUILD
from recording import TRACE, RecordingTest


def plugin(name):
    (path,) = BUILD.glob(f"lib*/**/librecord_{name}.so")
    return path


class PluginTest(RecordingTest):
    program_name = "plugin_host"

    def test_names_and_values_outlive_their_plugin(self):
        self.record(plugin("plugin"))
        self.assertEqual([each.args for each in self.slices()], [{"text": "from the plugin"}] * 2)
        self.assertTrue(self.info()["clean"])

    def test_a_plugin_with_its_own_copy_of_the_library_can_be_unloaded(self):
        self.record(plugin("static_plugin"), ETCH_CONTROL="1")
        self.assertEqual(self.files(), [TRACE])
        self.assertTrue(self.info()["clean"])
        self.assertEqual(self.names()[-1:], ["run"])

    def test_two_static_copies_write_two_files_that_merge_by_thread(self):
        twin = shutil.copy(plugin("static_plugin"), self.folder / "twin.so")
        (self.folder / "traces").mkdir()
        self.scenario(plugin("static_plugin"), twin, ETCH_OUTPUT="traces/t.etch")
        self.assertGreaterEqual(len(list((self.folder / "traces").iterdir())), 2)
        self.assertTrue(self.outline("traces").endswith("run >run"))

    def test_the_fibers_and_collectors_of_two_static_copies_stay_apart(self):
        twin = shutil.copy(plugin("static_plugin"), self.folder / "twin.so")
        (self.folder / "traces").mkdir()
        self.scenario(plugin("static_plugin"), twin, ETCH_OUTPUT="traces/t.etch", WITH_RUNTIME="1")
        query = "SELECT count(*), count(DISTINCT track_id) FROM slice WHERE name = 'on_fiber'"
        [[events, tracks]] = self.rows(query, "traces")
        self.assertGreaterEqual(events, 2)
        self.assertEqual(tracks, events)
        self.assertRegex(self.etch("info", *(self.folder / "traces").iterdir()).stdout, r"fiber 1 ")
        self.assertEqual(len(self.ask("gc", "traces")["collectors"]), events)
