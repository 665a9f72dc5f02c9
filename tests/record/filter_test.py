"""The filter language, rule by rule."""

from recording import RecordingTest

HIDDEN = "disabled-by-default-"


class FilterTest(RecordingTest):
    def decide(self, category, *, tags="", on=(), off=()):
        filters = [*on, *off]
        figures = self.scenario("decide", *(word for f in filters for word in (f, category, tags)))
        self.assertEqual([f for index, f in enumerate(filters) if figures[str(index)]], list(on))

    def test_an_exact_name_beats_every_other_term(self):
        self.decide(
            "mixer",
            tags="audio,slow",
            on=["mixer", "mixer,-mix*", "mixer,-tag:audio", "mixer,-*"],
            off=["-mixer,mix*", "-mixer,tag:audio", "-mixer,*"],
        )

    def test_within_a_rule_the_last_term_wins(self):
        self.decide(
            "mixer",
            tags="audio,core",
            on=["-mixer,mixer", "-m*,*r", "-tag:audio,tag:core", "-*,*"],
            off=["mixer,-mixer", "m*,-*r", "tag:audio,-tag:core", "*,-*"],
        )

    def test_a_hidden_category_needs_its_prefix(self):
        self.decide(
            HIDDEN + "mixer",
            tags="audio",
            on=[HIDDEN + "mixer", HIDDEN + "*", HIDDEN + "m?xer,-tag:audio"],
            off=["", "*", "*mixer", "disabled-*", "tag:audio", f"{HIDDEN}*,-{HIDDEN}m*", "-other"],
        )

    def test_a_tag_beats_globs(self):
        self.decide(
            "mixer",
            tags="audio, core",
            on=["tag:audio", "tag:core,-mix*", "tag:audio,-*"],
            off=["-tag:audio,mix*", "-tag:core", "tag:aud", "tag:video"],
        )

    def test_slow_and_debug_are_off_unless_named_or_tagged(self):
        for tag in ("slow", "debug"):
            self.decide(
                "mixer",
                tags=f"audio,{tag}",
                on=["mixer", f"tag:{tag}", "tag:audio"],
                off=["", "*", "mix*", "-other"],
            )

    def test_a_glob_beats_a_bare_star(self):
        self.decide("mixer", on=["mix*,-*", "**,-*", "*"], off=["-mix*,*", "-?????,*", "-*"])

    def test_a_filter_that_includes_nothing_leaves_the_rest_on(self):
        self.decide(
            "mixer",
            on=["", " , ", "-other", "-tag:audio", HIDDEN + "other", HIDDEN + "*"],
            off=["other", "other*", "tag:audio", "-one,two"],
        )

    def test_globs_match_the_whole_name(self):
        self.decide(
            "net.tcp.tcp",
            on=["net*", "*.tcp", "n*t*p", "net.???.*", "net.tcp.tcp*", " \tnet* "],
            off=["net", "*.tc", "?net*", "net.tcp.tcp?", "NET*", "[n]et*"],
        )

    def test_a_question_mark_is_one_character(self):
        self.decide("größe", on=["gr??e"], off=["gr????e"])

    def test_a_bad_filter_is_refused_and_changes_nothing(self):
        self.scenario("bad_filters")

    def test_a_group_is_on_if_any_member_is(self):
        self.scenario("groups")

    def test_tags_may_be_defined_at_any_time(self):
        self.scenario("late_tags")

    def test_thousands_of_categories(self):
        self.scenario("many_categories", 20_000)
        self.assertEqual(
            [each.category for each in self.slices()],
            [f"c{number}" for number in [*range(7, 20_000, 10), *range(10)]],
        )

    def test_a_change_takes_effect_when_its_call_returns(self):
        self.scenario("live_change")
        self.assertEqual(
            [(each.name, each.args["round"]) for each in self.slices()],
            [("app", "0")] * 3 + [("io", "1")] * 3,
        )
