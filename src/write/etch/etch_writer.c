/* Writes a trace that was read from .etch files as one again, with a stream for each process. */
#include "base/sort.h"
#include "write/etch/lane_writer.h"

#include <sys/random.h>
#include <time.h>

typedef VECTOR(track_id) track_vector;

static uint64_t random_word(void) {
    uint64_t word;
    return getrandom(&word, sizeof word, 0) == sizeof word ? word : (uint64_t)time(NULL) << 24;
}

/* The first stream carries the losses of all the sources. */
static struct file_header header_of(const struct catalog *catalog, process_id id, bool is_first) {
    struct file_header header = {.state = FILE_CLOSED};
    for (size_t i = 0; i < catalog->sources.count; i++) {
        const struct source *source = &catalog->sources.items[i];
        header.dropped += is_first ? source->dropped : 0;
        header.left_out += is_first ? source->overwritten : 0;
    }
    header.wall_offset_ns =
        catalog->sources.count ? catalog->sources.items[0].wall_offset_ns : UNKNOWN;
    if (id != NONE) {
        const struct process *process = &catalog->processes.items[id];
        header.pid = (uint32_t)process->pid.number;
        header.process_instance = process->instance;
        header.state = process->crashed ? FILE_OPEN : FILE_CLOSED;
        put_text(header.process_name, sizeof header.process_name,
                 catalog_text(catalog, process->name));
    }
    return header;
}

static void write_lanes(struct stream_writer *writer, const struct agenda *agenda,
                        const track_id *tracks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const struct track *track = catalog_track(&writer->trace->catalog, tracks[i]);
        if (track->kind != TRACK_COUNTER) {
            lane_write(writer, agenda, tracks[i]);
        } else if (!writer->output) {
            stream_add_unit(writer, track->name, track->unit);
        }
    }
}

static bool track_before(const void *a, const void *b, const void *catalog) {
    return catalog_track(catalog, *(const track_id *)a)->process <
           catalog_track(catalog, *(const track_id *)b)->process;
}

static void list_tracks(const struct trace *trace, const struct agenda *agenda,
                        track_vector *tracks) {
    VECTOR_RESERVE(tracks, 1);
    for (track_id id = 0; id < trace->catalog.tracks.count; id++) {
        if (catalog_track(&trace->catalog, id)->unit || lane_has_content(trace, agenda, id)) {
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
    agenda_build(&agenda, trace, random_word() >> 1 | 1);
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
        struct stream_writer writer = {
            .trace = trace, .warnings = warnings, .stream_id = random_word()};
        write_lanes(&writer, &agenda, tracks.items + first, end - first);
        stream_write_head(&writer, header_of(catalog, process, first == 0), output);
        write_lanes(&writer, &agenda, tracks.items + first, end - first);
        stream_writer_free(&writer);
        first = end;
    } while (first < tracks.count);
    VECTOR_FREE(&tracks);
    agenda_free(&agenda);
    return true;
}

const struct writer etch_writer = {"etch", ".etch", write_etch};
