#include "analyze/explain/compare/start_wait.h"

#include "analyze/explain/compare/waits.h"
#include "analyze/rounding.h"
#include "base/sort.h"

static const double longest_share = 0.01;
/* Links into fewer of the spans than this say nothing of them as a whole. */
static const double least_linked_share = 0.1;

struct arrival {
    uint32_t row;
    uint32_t sender; /* NONE if no link leads to the span */
    int64_t wait_ns;
    double weight; /* how many spans it stands for */
};

typedef VECTOR(struct arrival) arrival_vector;

/* Finds the name that has the most of something. */
struct name_tally {
    double *amounts; /* by name */
    string_id leader;
    double total;
};

static struct name_tally tally_create(const struct trace *trace) {
    return (struct name_tally){
        .amounts = memory_allocate(string_count(&trace->catalog.strings), sizeof(double))};
}

static void tally_add(struct name_tally *tally, string_id name, double amount) {
    tally->amounts[name] += amount;
    if (tally->amounts[name] > tally->amounts[tally->leader]) {
        tally->leader = name;
    }
}

/* A span with several causes could start only after the last. */
static arrival_vector find_arrivals(const struct subjects *subjects,
                                    const struct explanation *explanation) {
    const struct trace *trace = subjects->trace;
    arrival_vector arrivals = {0};
    for (size_t i = 0; i < subjects->list.count; i++) {
        VECTOR_PUSH(&arrivals, (struct arrival){subjects->list.items[i].row, NONE, INT64_MAX, 0});
    }
    for (size_t i = 0; i < trace->links.count; i++) {
        const struct link *link = &trace->links.items[i];
        uint32_t owner = subjects->owners[link->to];
        struct arrival *arrival = owner == NONE ? NULL : &arrivals.items[owner];
        if (!arrival || link->from_ns > trace->spans.start_ns[arrival->row]) {
            continue;
        }
        int64_t wait_ns =
            time_max(trace->spans.start_ns[arrival->row] - link_sent_ns(trace, link), 0);
        if (wait_ns < arrival->wait_ns) {
            arrival->wait_ns = wait_ns;
            const struct subject *subject = &subjects->list.items[owner];
            size_t group_count =
                subject->is_slow ? explanation->slow_count : explanation->typical_count;
            arrival->sender = link->from;
            arrival->weight = subjects_link_weight(subjects, subject, link) * (double)group_count;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < arrivals.count; i++) {
        if (arrivals.items[i].weight > 0) {
            arrivals.items[kept++] = arrivals.items[i];
        }
    }
    arrivals.count = kept;
    return arrivals;
}

static bool arrival_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct arrival *)a)->wait_ns > ((const struct arrival *)b)->wait_ns;
}

/* What the threads did for most of the first `count` waits, or NULL. */
static const char *find_behind(const struct subjects *subjects, const struct arrival *arrivals,
                               size_t count) {
    const struct trace *trace = subjects->trace;
    struct name_tally tally = tally_create(trace);
    occupant_vector occupants = {0};
    for (const struct arrival *arrival = arrivals; arrival < arrivals + count; arrival++) {
        int64_t start_ns = trace->spans.start_ns[arrival->row];
        track_lookup_occupants(subjects->lookup, explain_home_track(trace, arrival->row),
                               arrival->row, start_ns - arrival->wait_ns, start_ns, &occupants);
        tally.total += arrival->weight * (double)arrival->wait_ns;
        for (size_t i = 0; i < occupants.count; i++) {
            struct occupant occupant = occupants.items[i];
            if (occupant.row != NONE) {
                tally_add(&tally, trace->spans.name[occupant.row],
                          arrival->weight * (double)(occupant.to_ns - occupant.from_ns));
            }
        }
    }
    bool has_most = tally.amounts[tally.leader] > tally.total / 2;
    memory_free(tally.amounts);
    VECTOR_FREE(&occupants);
    return has_most ? catalog_text(&trace->catalog, tally.leader) : NULL;
}

/* `arrivals` are the longest first. */
static void describe_arrivals(const struct subjects *subjects, const arrival_vector *arrivals,
                              struct explanation *explanation) {
    const struct trace *trace = subjects->trace;
    struct start_wait *wait = &explanation->start_wait;
    struct name_tally senders = tally_create(trace);
    double total_ns = 0;
    for (size_t i = 0; i < arrivals->count; i++) {
        const struct arrival *arrival = &arrivals->items[i];
        tally_add(&senders, trace->spans.name[arrival->sender], arrival->weight);
        senders.total += arrival->weight;
        total_ns += arrival->weight * (double)arrival->wait_ns;
    }
    size_t longest_count = 0;
    double longest_weight = 0;
    double longest_ns = 0;
    double passed = 0;
    for (size_t i = 0; i < arrivals->count && passed <= senders.total / 2; i++) {
        const struct arrival *arrival = &arrivals->items[i];
        if (passed < senders.total * longest_share * (1 - 1e-9)) {
            longest_count++;
            longest_weight += arrival->weight;
            longest_ns += arrival->weight * (double)arrival->wait_ns;
        }
        passed += arrival->weight;
        wait->median_ns = arrival->wait_ns;
    }
    wait->from = catalog_text(&trace->catalog, senders.leader);
    wait->slow_ns = whole_ns(longest_ns / longest_weight);
    wait->behind = find_behind(subjects, arrivals->items, longest_count);
    double extra_ns = (double)wait->slow_ns - total_ns / senders.total;
    wait->is_worse = senders.total >= least_linked_share * (double)explanation->count &&
                     (wait->slow_ns > explanation->slow_ns ||
                      (extra_ns > (double)explanation->extra_ns &&
                       extra_ns > LEAST_TAIL * (double)explanation->typical_ns));
    memory_free(senders.amounts);
}

void start_wait_explain(const struct subjects *subjects, struct explanation *explanation) {
    if (!subjects->trace->links.count) {
        return;
    }
    arrival_vector arrivals = find_arrivals(subjects, explanation);
    if (arrivals.count) {
        VECTOR_SORT(&arrivals, arrival_before, NULL);
        describe_arrivals(subjects, &arrivals, explanation);
    }
    VECTOR_FREE(&arrivals);
}
