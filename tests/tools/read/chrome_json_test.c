/* What the Chrome JSON reader makes of events, sound and damaged. To keep the texts readable, an
 * apostrophe in them stands for a quote. */
#include "model/types/args.h"
#include "read/load.h"
#include "support/testing.h"
#include "support/traces.h"

#include <string.h>

#define FIRST "{'ph':'X','name':'first','ts':1,'dur':1}"
#define LAST "{'ph':'X','name':'last','ts':9,'dur':1}"

static struct trace *trace;
static struct warnings warnings;
static struct text scratch;

static int forget(void **state) {
    (void)state;
    if (trace) {
        trace_free(trace);
    }
    trace = NULL;
    warnings_free(&warnings);
    text_free(&scratch);
    return 0;
}

static const char *with_quotes(const char *text) {
    forget(NULL);
    for (; *text; text++) {
        text_append(&scratch, *text == '\'' ? "\"" : text, 1);
    }
    return text_string(&scratch);
}

static void read_text(const char *text) {
    trace = trace_from_text(with_quotes(text), &warnings);
}

static void expect_refusal(const char *text, const char *cause) {
    with_quotes(text);
    trace = trace_create();
    struct load load = {
        .selection = &(struct selection){.has_from = false},
        .catalog = &trace->catalog,
        .sink = &trace->sink,
        .warnings = &warnings,
    };
    struct error error;
    assert_false(load_memory(&load, scratch.items, scratch.count, &error));
    assert_non_null(strstr(error.message, cause));
    assert_int_equal(warnings.list.count, 0);
}

static void expect_only_warning(const char *kind, uint64_t count) {
    assert_int_equal(warnings.list.count, 1);
    assert_int_equal(warnings_of_kind(&warnings, kind), count);
}

static const char *describe(struct arg_list args, const char *path) {
    const struct arg *arg = args_find_path(args, &trace->catalog.strings, path);
    assert_non_null(arg);
    scratch.count = 0;
    arg_describe(arg, &trace->catalog.strings, &scratch);
    return text_string(&scratch);
}

static const char *value_of(const char *span, const char *path) {
    return describe(trace_span_args(trace, span_named(trace, span)), path);
}

static const struct track *track_of(const char *span) {
    return catalog_track(&trace->catalog, trace->spans.track[span_named(trace, span)]);
}

static const char *text_of(string_id id) {
    return catalog_text(&trace->catalog, id);
}

TEST(every_outer_shape_reads_without_a_warning) {
    static const char *const texts[] = {
        "[" FIRST "," LAST "]",
        "[" FIRST "," LAST,
        "[" FIRST "," LAST ",\r\n",
        "[{}," FIRST "," LAST ",]",
        "\xef\xbb\xbf [\n\t" FIRST " ,\n" LAST "\n]\n",
        FIRST "\n" LAST "\n",
        FIRST ",\n" LAST ",\n",
        "[" FIRST "][" LAST "]",
        "{'traceEvents':[" FIRST "]}{'traceEvents':[" LAST "]}",
        "{'name':'x','more':{'traceEvents':[1]},'traceEvents' : [" FIRST "," LAST
        "],'z':[{'ph':1}]}",
        "{'traceEvents':[" FIRST "," LAST "],'samples':[ ],'systemTraceEvents':''}",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        read_text(texts[i]);
        assert_int_equal(trace->spans.count, 2);
        assert_int_equal(warnings.list.count, 0);
        assert_int_equal(trace->catalog.sources.items[0].state, SOURCE_CLEAN);
    }
}

TEST(an_object_left_open_is_not_clean) {
    read_text("{'traceEvents':[" FIRST "," LAST);
    assert_int_equal(trace->spans.count, 2);
    assert_int_equal(trace->catalog.sources.items[0].state, SOURCE_CUT);
}

TEST(an_empty_list_is_a_trace) {
    read_text("[]");
    assert_int_equal(trace->spans.count, 0);
    read_text("{'traceEvents':[]}");
    assert_int_equal(warnings.list.count, 0);
}

TEST(other_json_is_refused) {
    expect_refusal("{}", "not a trace");
    expect_refusal("{'name':'x','version':'1'}", "not a trace");
    expect_refusal("[{'id':1},{'id':2}]", "not a trace");
    expect_refusal("{'traceEvents':7}", "not a trace");
}

TEST(nesting_has_a_limit) {
    struct text text = {0};
    text_add(&text, "[{'ph':'X','ts':1,'dur':1,'name':'a','args':");
    for (int i = 0; i < 999; i++) {
        text_add(&text, "[");
    }
    size_t opened = text.count;
    for (int i = 0; i < 999; i++) {
        text_add(&text, "]");
    }
    text_add(&text, "}]");
    read_text(text_string(&text));
    assert_int_equal(trace_span_args(trace, 0).count, 2 * 999);
    text.items[opened] = '[';
    expect_refusal(text.items, "1,000 deep");
    text_free(&text);
}

TEST(times_are_exact_in_every_spelling) {
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {
        {"7", 7000},
        {"123456789", 123456789000},
        {"1790000000000000.001", 1790000000000000001},
        {"1.5", 1500},
        {"1.25", 1250},
        {"1.0005", 1001},
        {"-2.0005", -2001},
        {"'9'", 9000},
        {"'1.5'", 1500},
        {"1.5e3", 1500000},
        {"2E-3", 2},
    };
    struct text text = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text.count = 0;
        text_format(&text, "[{'ph':'i','ts':%s}]", cases[i].text);
        read_text(text_string(&text));
        assert_int_equal(trace->spans.start_ns[0], cases[i].ns);
    }
    text_free(&text);
}

TEST(every_distinct_pid_and_tid_is_its_own_thread) {
    read_text("[{'ph':'i','ts':1,'pid':1,'tid':-1},{'ph':'i','ts':1,'pid':1,'tid':0},"
              "{'ph':'i','ts':1,'pid':1,'tid':18446744073709551615},"
              "{'ph':'i','ts':1,'pid':1,'tid':4294967296},{'ph':'i','ts':1,'pid':1,'tid':'io'},"
              "{'ph':'i','ts':1,'pid':1,'tid':'00'},{'ph':'i','ts':1,'pid':'io','tid':0},"
              "{'ph':'i','ts':1,'pid':1},{'ph':'i','ts':1}]");
    assert_int_equal(trace->catalog.tracks.count, 9);
}

TEST(one_number_is_one_thread_however_it_is_written) {
    read_text("[{'ph':'i','ts':1,'pid':7,'tid':7},{'ph':'i','ts':1,'pid':'7','tid':7.0},"
              "{'ph':'i','ts':1,'pid':7}]");
    assert_int_equal(trace->catalog.tracks.count, 1);
}

TEST(values_keep_their_types) {
    read_text("[{'ph':'i','ts':1,'name':'a','args':{'big':18446744073709551615,'real':-2.5e0,"
              "'list':[1,[],{'k':null},true],'text':'\\ud83d\\ude00\\u00e9\\/\\n'}}]");
    assert_string_equal(value_of("a", "big"), "18446744073709551615");
    assert_string_equal(value_of("a", "real"), "-2.5");
    assert_string_equal(value_of("a", "list"), "[1,[],{\"k\":null},true]");
    assert_string_equal(value_of("a", "text"), "😀é/\n");
    assert_int_equal(warnings.list.count, 0);
}

TEST(keys_may_be_escaped) {
    read_text("[{'\\u0070h':'i','ts':1,'n\\u0061me':'a'}]");
    assert_int_equal(span_named(trace, "a"), 0);
}

TEST(cpu_time_comes_from_either_form) {
    read_text("[{'ph':'B','name':'a','ts':1,'tts':10},{'ph':'E','ts':9,'tts':13},"
              "{'ph':'X','name':'b','ts':10,'dur':5,'tdur':2}]");
    assert_int_equal(trace->spans.cpu_ns[span_named(trace, "a")], 3000);
    assert_int_equal(trace->spans.cpu_ns[span_named(trace, "b")], 2000);
}

TEST(a_span_without_a_usable_duration_is_incomplete) {
    read_text("[{'ph':'X','ts':1},{'ph':'X','ts':2,'dur':-1},{'ph':'X','ts':3,'dur':-7},"
              "{'ph':'X','ts':4,'dur':'soon'}]");
    assert_int_equal(trace->spans.count, 4);
    for (uint32_t span = 0; span < 4; span++) {
        assert_int_equal(trace->spans.duration_ns[span], UNKNOWN);
    }
    expect_only_warning("bad_duration", 2);
}

TEST(names_go_to_the_catalog_and_other_metadata_is_kept) {
    read_text("[{'ph':'M','pid':1,'tid':9,'name':'process_name','args':{'name':'app'}},"
              "{'ph':'M','pid':1,'tid':2,'name':'thread_name','args':{'name':'io'}},"
              "{'ph':'M','pid':1,'tid':2,'name':'num_cpus','args':{'number':4}}]");
    assert_int_equal(trace->catalog.tracks.count, 1);
    assert_string_equal(text_of(trace->catalog.tracks.items[0].name), "io");
    assert_string_equal(text_of(trace->catalog.processes.items[0].name), "app");
    assert_int_equal(trace->catalog.metadata.count, 1);
    assert_string_equal(describe(trace->catalog.metadata.items[0].args, "number"), "4");
}

TEST(each_key_and_id_of_a_counter_is_a_track) {
    read_text("[{'ph':'C','ts':1,'name':'heap','args':{'used':1,'free':'2.5','note':'full'}},"
              "{'ph':'C','ts':1,'name':'heap','id':'b','args':{'used':3}}]");
    assert_int_equal(trace->samples.count, 3);
    assert_true(trace->samples.items[1].value.real == 2.5);
    const struct track *last = catalog_track(&trace->catalog, trace->samples.items[2].track);
    assert_string_equal(text_of(last->name), "heap id: b");
    assert_string_equal(text_of(last->series), "used");
    expect_only_warning("bad_counter", 1);
}

TEST(a_local_async_id_stays_in_its_process) {
    read_text("[{'ph':'b','name':'local','pid':1,'ts':1,'id2':{'local':'0x1'}},"
              "{'ph':'e','name':'local','pid':2,'ts':2,'id2':{'local':'0x1'}},"
              "{'ph':'S','name':'global','pid':1,'ts':1,'id':'x'},"
              "{'ph':'F','name':'global','pid':2,'ts':3,'id2':{'global':'x'}}]");
    assert_int_equal(trace->spans.duration_ns[span_named(trace, "local")], UNKNOWN);
    assert_int_equal(trace->spans.duration_ns[span_named(trace, "global")], 2000);
    assert_int_equal(track_of("global")->kind, TRACK_ASYNC);
}

TEST(a_flow_end_binds_to_the_next_span_unless_told_otherwise) {
    read_text("[{'ph':'X','name':'from','tid':1,'ts':0,'dur':5},"
              "{'ph':'X','name':'around','tid':2,'ts':0,'dur':5},"
              "{'ph':'X','name':'next','tid':2,'ts':7,'dur':5},"
              "{'ph':'s','tid':1,'ts':1,'id':1},{'ph':'f','tid':2,'ts':2,'id':1},"
              "{'ph':'s','tid':1,'ts':1,'id':2},{'ph':'f','tid':2,'ts':2,'id':2,'bp':'e'}]");
    assert_int_equal(trace->links.count, 2);
    assert_int_equal(trace->links.items[0].to, span_named(trace, "next"));
    assert_int_equal(trace->links.items[1].to, span_named(trace, "around"));
}

TEST(bound_flows_make_a_chain) {
    read_text("[{'ph':'X','name':'a','ts':0,'dur':1,'bind_id':5,'flow_out':true},"
              "{'ph':'X','name':'b','ts':2,'dur':1,'bind_id':5,'flow_in':true,'flow_out':true},"
              "{'ph':'X','name':'c','ts':4,'dur':1,'bind_id':'0x5','flow_in':true}]");
    assert_int_equal(trace->links.count, 2);
    assert_int_equal(trace->links.items[1].from, span_named(trace, "b"));
}

TEST(a_derived_snapshot_joins_its_object) {
    read_text("[{'ph':'N','name':'Base','ts':1,'id':1},{'ph':'N','name':'Member','ts':1,'id':1},"
              "{'ph':'O','name':'Derived','ts':2,'id':1,"
              "'args':{'snapshot':{'base_type':'Base','size':3}}}]");
    const struct snapshot *snapshot = &trace->snapshots.items[0];
    assert_string_equal(text_of(trace->objects.items[snapshot->object].type), "Base");
    assert_int_equal(snapshot->args.count, 1);
    assert_string_equal(describe(snapshot->args, "size"), "3");
}

TEST(a_flaw_is_told_and_the_event_is_kept) {
    static const struct {
        const char *value;
        const char *kind;
        const char *read_as;
    } cases[] = {
        {"-NaN", "not_finite", "null"},
        {"+Infinity", "not_finite", "null"},
        {"'a\xff'", "bad_utf8", "a" UTF8_REPLACEMENT},
        {"'\\ud83dz'", "bad_utf8", UTF8_REPLACEMENT "z"},
        {"'C:\\Users'", "bad_escape", "C:\\Users"},
        {"'a\tb'", "bad_escape", "a\tb"},
        {"[1 2,,3]", "bad_comma", "[1,2,3]"},
        {"1 'w':2", "bad_comma", "1"},
    };
    struct text text = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text.count = 0;
        text_format(&text, "[{'ph':'i','name':'a','ts':1,'args':{'v':%s}}]", cases[i].value);
        read_text(text_string(&text));
        assert_string_equal(value_of("a", "v"), cases[i].read_as);
        expect_only_warning(cases[i].kind, 1);
    }
    text_free(&text);
}

TEST(commas_between_events_are_checked) {
    read_text("[" FIRST LAST ",," LAST "]");
    assert_int_equal(trace->spans.count, 3);
    expect_only_warning("bad_comma", 2);
    assert_non_null(strstr(warnings.list.items[0].message, "byte 41:"));
}

TEST(damage_costs_one_event) {
    static const char *const damaged[] = {
        "{'ph':'i','name':'say 'hi' now','ts':2,'args':{'ph':'X','ts':1,'a':[{'b':1}]}},",
        "{'ph':'i','name':'dir\\','ts':2},",
        "{'ph':'i','ts':2,'name':'open},",
        "{'ph':'i','ts':2,500,1,'name':'commas'},",
        "{'ph':'i','ts':2,'args':{'list':[1,\n",
        "{'ph':'i','ts':2,'args':\n",
        "a line of a log\n",
        "7,",
    };
    struct text text = {0};
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        text.count = 0;
        text_format(&text, "{'traceEvents':[" FIRST ",%s" LAST "],'z':{}}", damaged[i]);
        read_text(text_string(&text));
        assert_int_equal(trace->spans.count, 2);
        assert_int_equal(span_named(trace, "last"), 1);
        assert_int_equal(warnings.list.count, 1);
        assert_int_equal(warnings.list.items[0].count, 1);
    }
    text_free(&text);
}

TEST(damage_before_the_list_costs_no_event) {
    read_text("{'command':'sh -c 'x'','traceEvents':[" FIRST "," LAST "],'unit':'ns'}");
    assert_int_equal(trace->spans.count, 2);
    expect_only_warning("damaged", 1);
}

TEST(a_cut_at_any_byte_costs_only_the_last_event) {
    const char *whole = "[" FIRST ",{'ph':'X','name':'é\\u00e9','ts':1.5e1,'dur':10,'args':{'a':"
                        "[true,{'b':-1}]}}";
    for (size_t length = strlen("[" FIRST ",{"); length < strlen(whole); length++) {
        trace = trace_from_bytes(with_quotes(whole), length, &warnings);
        assert_int_equal(trace->spans.count, 1);
        expect_only_warning("cut", 1);
        assert_int_equal(trace->catalog.sources.items[0].state, SOURCE_CUT);
    }
}

TEST(what_is_not_read_is_counted) {
    read_text("{'traceEvents':[{'ph':'P','ts':1},{'ph':'Xx','ts':1},{'name':'a'},{'ph':'X'}],"
              "'samples':[{}]}");
    assert_int_equal(trace->spans.count, 0);
    assert_int_equal(warnings_of_kind(&warnings, "unknown_phase"), 2);
    assert_int_equal(warnings_of_kind(&warnings, "no_phase"), 1);
    assert_int_equal(warnings_of_kind(&warnings, "no_time"), 1);
    assert_int_equal(warnings_of_kind(&warnings, "skipped_section"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_outer_shape_reads_without_a_warning),
        cmocka_unit_test(an_object_left_open_is_not_clean),
        cmocka_unit_test(an_empty_list_is_a_trace),
        cmocka_unit_test(other_json_is_refused),
        cmocka_unit_test(nesting_has_a_limit),
        cmocka_unit_test(times_are_exact_in_every_spelling),
        cmocka_unit_test(every_distinct_pid_and_tid_is_its_own_thread),
        cmocka_unit_test(one_number_is_one_thread_however_it_is_written),
        cmocka_unit_test(values_keep_their_types),
        cmocka_unit_test(keys_may_be_escaped),
        cmocka_unit_test(cpu_time_comes_from_either_form),
        cmocka_unit_test(a_span_without_a_usable_duration_is_incomplete),
        cmocka_unit_test(names_go_to_the_catalog_and_other_metadata_is_kept),
        cmocka_unit_test(each_key_and_id_of_a_counter_is_a_track),
        cmocka_unit_test(a_local_async_id_stays_in_its_process),
        cmocka_unit_test(a_flow_end_binds_to_the_next_span_unless_told_otherwise),
        cmocka_unit_test(bound_flows_make_a_chain),
        cmocka_unit_test(a_derived_snapshot_joins_its_object),
        cmocka_unit_test(a_flaw_is_told_and_the_event_is_kept),
        cmocka_unit_test(commas_between_events_are_checked),
        cmocka_unit_test(damage_costs_one_event),
        cmocka_unit_test(damage_before_the_list_costs_no_event),
        cmocka_unit_test(a_cut_at_any_byte_costs_only_the_last_event),
        cmocka_unit_test(what_is_not_read_is_counted),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
