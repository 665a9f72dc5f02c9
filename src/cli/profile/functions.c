#include "cli/profile/functions.h"

#include "analyze/profile/profile.h"
#include "cli/table.h"

#include <string.h>

enum {
    /* Templates make names of any length. JSON has them whole. */
    SHOWN_NAME_BYTES = 72,
    OFF_CPU_ROW_DIVISOR = 4, /* a limit gives the second table this many times fewer rows */
};

static const struct stack_frame *frame_at(const struct catalog *catalog, uint32_t frame) {
    return frame == NONE ? NULL : &catalog->frames.items[frame];
}

static const char *text_or_null(const struct catalog *catalog, string_id text) {
    return text ? catalog_text(catalog, text) : NULL;
}

/* A generated function's lines may come from several files. */
static string_id main_file(const struct catalog *catalog, const struct profile_function *function,
                           const struct function_time *time) {
    uint32_t frame = time->heaviest_frame == NONE ? function->frame : time->heaviest_frame;
    return catalog->frames.items[frame].file;
}

/* The function's caller in its heaviest stack, passing over itself; or NULL. */
static const char *main_caller(const struct catalog *catalog, const struct function_time *time) {
    const struct stack_frame *own = frame_at(catalog, time->heaviest_frame);
    const struct stack_frame *frame = own;
    while (frame && (frame->function == own->function || frame->is_inlined)) {
        frame = frame_at(catalog, frame->caller);
    }
    return frame ? catalog_text(catalog, frame->function) : NULL;
}

/* What the function called to wait, in its heaviest stack; or NULL. */
static const char *main_call(const struct catalog *catalog, const struct function_time *time) {
    const char *name = NULL;
    for (uint32_t frame = time->heaviest_stack; frame != time->heaviest_frame;
         frame = frame_at(catalog, frame)->caller) {
        if (!frame_at(catalog, frame)->is_inlined) {
            name = catalog_text(catalog, frame_at(catalog, frame)->function);
        }
    }
    return name;
}

static void write_function(struct json_writer *json, const struct catalog *catalog,
                           const struct profile_function *function) {
    const struct function_time *on_cpu = &function->sides[PROFILE_ON_CPU];
    const struct function_time *off_cpu = &function->sides[PROFILE_OFF_CPU];
    const struct function_time *main_side = on_cpu->self_ns > 0 ? on_cpu : off_cpu;
    const struct stack_frame *heaviest = frame_at(catalog, main_side->heaviest_frame);
    json_break_line(json);
    json_begin_object(json, NULL);
    json_string(json, "name", catalog_text(catalog, function->name));
    json_string(json, "module", text_or_null(catalog, function->module));
    json_string(json, "file", text_or_null(catalog, main_file(catalog, function, main_side)));
    json_int(json, "line", heaviest && heaviest->line ? (int64_t)heaviest->line : UNKNOWN);
    json_string(json, "caller", main_caller(catalog, main_side));
    json_int(json, "self_ns", on_cpu->self_ns);
    json_int(json, "total_ns", on_cpu->total_ns);
    json_int(json, "off_cpu_self_ns", off_cpu->self_ns);
    json_int(json, "off_cpu_total_ns", off_cpu->total_ns);
    json_string(json, "call", main_call(catalog, off_cpu));
    json_end_object(json);
}

static void write_profile(struct json_writer *json, struct profile *profile,
                          const struct catalog *catalog, size_t limit) {
    json_uint(json, "samples",
              profile->sample_counts[PROFILE_ON_CPU] + profile->sample_counts[PROFILE_OFF_CPU]);
    json_int(json, "cpu_ns", profile->sampled_ns[PROFILE_ON_CPU]);
    json_int(json, "off_cpu_ns", profile->sampled_ns[PROFILE_OFF_CPU]);
    profile_sort(profile, catalog, PROFILE_OFF_CPU);
    profile_sort(profile, catalog, PROFILE_ON_CPU);
    json_begin_array(json, "functions");
    for (size_t i = 0, count = 0; i < profile->functions.count && (!limit || count < limit); i++) {
        const struct profile_function *function = &profile->functions.items[i];
        if (function->sides[PROFILE_ON_CPU].total_ns || function->sides[PROFILE_OFF_CPU].total_ns) {
            write_function(json, catalog, function);
            count++;
        }
    }
    json_end_array(json);
}

/* A long name keeps both ends, since a method's own name is at its end. */
static void add_name(struct table *table, const char *name) {
    size_t length = name ? strlen(name) : 0;
    if (length <= SHOWN_NAME_BYTES) {
        table_text(table, name ? name : "-");
        return;
    }
    int head = SHOWN_NAME_BYTES / 2 - 1;
    const char *tail = name + length - SHOWN_NAME_BYTES / 2;
    while (head > 0 && (name[head] & 0xc0) == 0x80) {
        head--;
    }
    while ((*tail & 0xc0) == 0x80) {
        tail++;
    }
    table_format(table, "%.*s…%s", head, name, tail);
}

static void add_place(struct table *table, const struct catalog *catalog,
                      const struct profile_function *function, const struct function_time *time) {
    const struct stack_frame *heaviest = frame_at(catalog, time->heaviest_frame);
    string_id file = main_file(catalog, function, time);
    const char *name = path_last_part(catalog_text(catalog, file ? file : function->module));
    if (file && heaviest && heaviest->line) {
        table_format(table, "%s:%u", name, heaviest->line);
    } else {
        table_text(table, *name ? name : "-");
    }
}

static struct table *start_table(enum profile_side side) {
    struct table *table = table_create(2);
    table_column(table, side == PROFILE_ON_CPU ? "self" : "waited", ALIGN_RIGHT);
    table_column(table, "share", ALIGN_RIGHT);
    if (side == PROFILE_ON_CPU) {
        table_column(table, "total", ALIGN_RIGHT);
    }
    table_column(table, "function", ALIGN_LEFT);
    table_column(table, "source", ALIGN_LEFT);
    table_column(table, side == PROFILE_ON_CPU ? "mostly called by" : "mostly in", ALIGN_LEFT);
    return table;
}

static void print_side(struct profile *profile, const struct catalog *catalog,
                       enum profile_side side, size_t limit) {
    print_heading("%s the CPU: %s in %s samples", side == PROFILE_ON_CPU ? "on" : "off",
                  format_duration(profile->sampled_ns[side]).text,
                  format_count((int64_t)profile->sample_counts[side]).text);
    profile_sort(profile, catalog, side);
    struct table *table = start_table(side);
    size_t count = 0;
    for (; count < profile->functions.count; count++) {
        const struct profile_function *function = &profile->functions.items[count];
        const struct function_time *time = &function->sides[side];
        if ((side == PROFILE_ON_CPU ? time->total_ns : time->self_ns) == 0) {
            break;
        }
        if (limit && count >= limit) {
            continue;
        }
        table_duration(table, time->self_ns);
        table_share(table, (double)time->self_ns / (double)profile->sampled_ns[side]);
        if (side == PROFILE_ON_CPU) {
            table_duration(table, time->total_ns);
        }
        add_name(table, catalog_text(catalog, function->name));
        add_place(table, catalog, function, time);
        add_name(table, (side == PROFILE_ON_CPU ? main_caller : main_call)(catalog, time));
    }
    table_print(table);
    if (limit && count > limit) {
        print_line("  and %s smaller rows; --limit 0 shows all",
                   format_count((int64_t)(count - limit)).text);
    }
}

static void print_profile(struct profile *profile, const struct catalog *catalog, size_t limit) {
    bool has_run = profile->sampled_ns[PROFILE_ON_CPU] > 0;
    bool has_waited = profile->sampled_ns[PROFILE_OFF_CPU] > 0;
    if (has_run) {
        print_side(profile, catalog, PROFILE_ON_CPU, limit);
    }
    if (has_run && has_waited) {
        print_line("%s", "");
    }
    if (has_waited) {
        print_side(profile, catalog, PROFILE_OFF_CPU,
                   (limit + OFF_CPU_ROW_DIVISOR - 1) / OFF_CPU_ROW_DIVISOR);
    }
    if (!has_run && !has_waited) {
        print_line("no stack samples");
    }
}

static void show(struct invocation *invocation, struct profile *profile,
                 const struct catalog *catalog, size_t limit) {
    if (profile->stacks.count == 0) {
        warnings_note(
            &invocation->warnings, "no_samples",
            selection_is_everything(&invocation->selection)
                ? "the trace has no stack samples; record it with --stacks"
                : "no stack sample is among what was selected; they need record --stacks");
    }
    profile_add_up(profile, catalog);
    if (invocation->wants_json) {
        write_profile(invocation_json(invocation), profile, catalog, limit);
    } else {
        print_profile(profile, catalog, limit);
    }
}

int functions_run(struct invocation *invocation, size_t limit) {
    static const char *const others[] = {"tree", "by-thread", "by-arg", "histogram"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (invocation_has(invocation, others[i])) {
            return invocation_fail(invocation, "--functions does not combine with --%s", others[i]);
        }
    }
    struct profile profile;
    profile_init(&profile);
    /* Spans are kept only if they decide which samples count. */
    bool selects_spans =
        invocation->selection.names.count > 0 || invocation->selection.categories.count > 0;
    struct trace *trace = trace_create();
    trace->sink.wants_args = false;
    bool is_loaded = invocation_load(invocation, invocation->operands, invocation->operand_count,
                                     &trace->catalog, selects_spans ? &trace->sink : &profile.sink);
    if (is_loaded && selects_spans) {
        profile_add_samples_in_spans(&profile, trace);
    }
    if (is_loaded) {
        show(invocation, &profile, &trace->catalog, limit);
    }
    profile_free(&profile);
    trace_free(trace);
    return is_loaded ? EXIT_DONE : EXIT_TROUBLE;
}
