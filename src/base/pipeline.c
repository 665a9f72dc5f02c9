/* Slot n % slot_count belongs to the consumer while consumed <= n < produced, and else to the
 * producer. The two never wait at the same time, so one condition serves both. */
#include "base/pipeline.h"

#include <pthread.h>

struct relay {
    const struct pipeline *pipeline;
    pthread_mutex_t lock; /* guards the three fields below `changed` */
    pthread_cond_t changed;
    size_t produced;
    size_t consumed;
    bool has_more;
};

static void *relay_produce(void *argument) {
    struct relay *relay = argument;
    const struct pipeline *pipeline = relay->pipeline;
    pthread_mutex_lock(&relay->lock);
    while (relay->has_more) {
        if (relay->produced - relay->consumed == pipeline->slot_count) {
            pthread_cond_wait(&relay->changed, &relay->lock);
            continue;
        }
        size_t slot = relay->produced % pipeline->slot_count;
        pthread_mutex_unlock(&relay->lock);
        bool has_more = pipeline->produce(pipeline->context, slot);
        pthread_mutex_lock(&relay->lock);
        relay->has_more = has_more;
        relay->produced++;
        pthread_cond_signal(&relay->changed);
    }
    pthread_mutex_unlock(&relay->lock);
    return NULL;
}

static void relay_consume(struct relay *relay) {
    const struct pipeline *pipeline = relay->pipeline;
    pthread_mutex_lock(&relay->lock);
    while (relay->has_more || relay->consumed < relay->produced) {
        if (relay->consumed == relay->produced) {
            pthread_cond_wait(&relay->changed, &relay->lock);
            continue;
        }
        size_t slot = relay->consumed % pipeline->slot_count;
        pthread_mutex_unlock(&relay->lock);
        pipeline->consume(pipeline->context, slot);
        pthread_mutex_lock(&relay->lock);
        relay->consumed++;
        pthread_cond_signal(&relay->changed);
    }
    pthread_mutex_unlock(&relay->lock);
}

void pipeline_run(const struct pipeline *pipeline) {
    bool has_more = pipeline->produce(pipeline->context, 0);
    struct relay relay = {
        .pipeline = pipeline,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .produced = 1,
        .has_more = has_more,
    };
    pthread_t producer;
    if (has_more && pthread_create(&producer, NULL, relay_produce, &relay) == 0) {
        relay_consume(&relay);
        pthread_join(producer, NULL);
        return;
    }
    pipeline->consume(pipeline->context, 0);
    for (size_t turn = 1; has_more; turn++) {
        has_more = pipeline->produce(pipeline->context, turn % pipeline->slot_count);
        pipeline->consume(pipeline->context, turn % pipeline->slot_count);
    }
}
