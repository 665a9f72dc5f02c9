/* The timeline's items as the page has them, and the parts that write what belongs to each.
 * Items are numbered through all lanes, in the order written. */
#ifndef ETCH_REPORT_TIMELINE_ENCODER_H
#define ETCH_REPORT_TIMELINE_ENCODER_H

#include "report/timeline/merge.h"

/* Times are from the end of the item before it in its lane. */
struct item_record {
    int64_t gap_ns;
    int64_t duration_ns;
    int64_t label;
    int64_t count;
    int64_t part_ns;   /* a span's time in its children; a block's time between its members */
    int64_t cpu_ns;    /* -1 if unknown */
    int64_t own_track; /* the title of a track that shares a group, or of a run's thread; or 0 */
    enum lane_content content;
    uint32_t source; /* as in struct timeline_item; NONE for a block */
};

struct label_record {
    string_id name;
    string_id category;
};

struct encoder {
    struct page *page;
    const struct timeline *timeline;
    VECTOR(struct item_record) items;
    VECTOR(struct label_record) labels;
    struct map label_index;
    struct map item_of_row;
    struct text scratch;
    size_t merged_count;
    size_t short_of_values_count;
};

/* What the item stands for, if it is one of this kind and no block; else NONE. */
static inline uint32_t encoder_source(const struct encoder *encoder, uint32_t item,
                                      enum lane_content content) {
    const struct item_record *record = &encoder->items.items[item];
    return record->content == content ? record->source : NONE;
}

/* Each writes members of the timeline's object. */
void encoder_write_values(struct encoder *encoder);
void encoder_write_links(struct encoder *encoder);
void encoder_write_pauses(struct encoder *encoder);
void encoder_write_states(struct encoder *encoder);

/* The name and category that a thread's state is shown under. */
struct label_record encoder_state_label(struct encoder *encoder, const struct thread_state *state);

#endif
