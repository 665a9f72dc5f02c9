/* Writes a trace that was read from .etch files as one again, with a stream for each process. */
#include "base/sort.h"
#include "model/table/deferral.h"
#include "model/types/catalog_queries.h"
#include "write/etch/note_writer.h"
#include "write/etch/packing.h"
#include "write/etch/track_writer.h"

typedef VECTOR(track_id) track_vector;

static void describe_process(const struct catalog *catalog, process_id id,
                             struct file_header *header) {
    static const uint8_t endings[] = {
        [ENDING_EXITED] = FILE_ENDING_EXITED,
        [ENDING_SIGNALED] = FILE_ENDING_SIGNALED,
        [ENDING_EXECUTED] = FILE_ENDING_EXECUTED,
        [ENDING_DAEMONISED] = FILE_ENDING_DAEMONISED,
    };
    const struct process *process = &catalog->processes.items[id];
    header->pid = (uint32_t)process->pid.number;
    header->process_instance = process->instance;
    header->ending = endings[process->ending];
    header->exit_status = process->exit_status;
    header->context = process->context;
    header->alive_ns = process->last_alive_ns;
    header->flags = process->stopped_early ? FILE_STOPPED_EARLY : 0;
    put_text(header->process_name, sizeof header->process_name,
             catalog_text(catalog, process->name));
    for (size_t i = 0; i < catalog->firings.count; i++) {
        if (catalog->firings.items[i].process == id) {
            header->state = FILE_SNAPSHOT;
            header->fired_ns = 1;
        }
    }
    header->state = process->crashed ? FILE_OPEN : header->state;
}

/* The first stream carries the losses of all the sources. */
static struct file_header header_of(const struct catalog *catalog, process_id id, bool is_first) {
    struct file_header header = {.state = FILE_CLOSED, .wall_offset_ns = UNKNOWN};
    for (size_t i = 0; i < catalog->sources.count && header.wall_offset_ns == UNKNOWN; i++) {
        header.wall_offset_ns = catalog->sources.items[i].wall_offset_ns;
    }
    if (is_first) {
        struct source all = catalog_combined_source(catalog);
        header.dropped = all.dropped;
        header.dropped_parts = all.dropped_parts;
        header.left_out = all.overwritten;
        header.missed_triggers = all.missed_triggers;
        header.too_short = all.too_short;
    }
    if (id != NONE) {
        describe_process(catalog, id, &header);
    }
    return header;
}

static void add_definitions(struct stream_writer *writer) {
    const struct catalog *catalog = &writer->trace->catalog;
    for (size_t i = 0; i < catalog->locations.count; i++) {
        const struct span_location *location = &catalog->locations.items[i];
        struct naming naming = {catalog_text(catalog, location->category),
                                .name = catalog_text(catalog, location->name),
                                .file = catalog_text(catalog, location->file),
                                .line = location->line};
        stream_add_name(writer, ENTRY_LOCATION, 1, &naming);
    }
    for (size_t i = 0; i < catalog->descriptions.count; i++) {
        const struct category_description *described = &catalog->descriptions.items[i];
        struct naming naming = {catalog_text(catalog, described->category),
                                .name = catalog_text(catalog, described->description),
                                .file = catalog_text(catalog, described->tags)};
        stream_add_name(writer, ENTRY_CATEGORY, 1, &naming);
    }
}

static void write_tracks(struct stream_writer *writer, const struct agenda *agenda,
                         process_id process, const track_id *tracks, size_t count) {
    const struct catalog *catalog = &writer->trace->catalog;
    bool has_deferred = false;
    track_vector whole = {0};
    for (size_t i = 0; i < count; i++) {
        const struct track *track = catalog_track(catalog, tracks[i]);
        if (track->kind == TRACK_COUNTER) {
            struct naming naming = {.name = catalog_text(catalog, track->name),
                                    .file = catalog_text(catalog, track->unit)};
            stream_add_name(writer, ENTRY_COUNTER, 1, &naming);
        } else if (trace_track_has_deferred(writer->trace, tracks[i])) {
            has_deferred = true;
        } else {
            VECTOR_PUSH(&whole, tracks[i]);
        }
    }
    tracks_write_packed(writer, agenda, whole.items, whole.count);
    VECTOR_FREE(&whole);
    if (has_deferred) {
        tracks_write_deferred(writer, agenda);
    }
    stream_write_notes(writer, process, tracks, count);
}

static bool track_before(const void *a, const void *b, const void *catalog) {
    return catalog_track(catalog, *(const track_id *)a)->process <
           catalog_track(catalog, *(const track_id *)b)->process;
}

static void list_tracks(const struct trace *trace, const struct agenda *agenda,
                        track_vector *tracks) {
    VECTOR_RESERVE(tracks, 1);
    for (track_id id = 0; id < trace->catalog.tracks.count; id++) {
        if (catalog_track(&trace->catalog, id)->unit || track_has_records(trace, agenda, id) ||
            thread_has_notes(trace, id)) {
            VECTOR_PUSH(tracks, id);
        }
    }
    VECTOR_SORT(tracks, track_before, &trace->catalog);
}

static bool write_etch(const struct trace *trace, struct output *output, struct warnings *warnings,
                       struct error *error) {
    (void)error;
    const struct catalog *catalog = &trace->catalog;
    struct agenda agenda = {0};
    agenda_build(&agenda, trace, stream_writer_of(trace, warnings).stream_id >> 1 | 1);
    track_vector tracks = {0};
    list_tracks(trace, &agenda, &tracks);
    size_t first = 0;
    do { /* a trace with no tracks still has a stream */
        process_id process =
            tracks.count ? catalog_track(catalog, tracks.items[first])->process : NONE;
        size_t end = first;
        while (end < tracks.count &&
               catalog_track(catalog, tracks.items[end])->process == process) {
            end++;
        }
        struct stream_writer writer = stream_writer_of(trace, warnings);
        if (first == 0) {
            add_definitions(&writer);
        }
        write_tracks(&writer, &agenda, process, tracks.items + first, end - first);
        stream_write_head(&writer, header_of(catalog, process, first == 0), output);
        write_tracks(&writer, &agenda, process, tracks.items + first, end - first);
        stream_writer_free(&writer);
        first = end;
    } while (first < tracks.count);
    VECTOR_FREE(&tracks);
    agenda_free(&agenda);
    return true;
}

const struct writer etch_writer = {"etch", ".etch", write_etch};
