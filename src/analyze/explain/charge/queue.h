/* Charges the time that caused work waited to begin, to what its thread was doing instead. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHARGE_QUEUE_H
#define ETCH_ANALYZE_EXPLAIN_CHARGE_QUEUE_H

#include "analyze/explain/charge/charger.h"

/* The work is the attribution's awaited span. */
void queue_charge(struct charger *charger, const struct attribution *attribution, int64_t from_ns,
                  int64_t to_ns);
/* When the work joined the queue. If its link does not say, and its thread was mostly idle since
 * the earliest time possible, it cannot have been there long. */
int64_t queue_joined_ns(struct charger *charger, const struct caused_span *work);

#endif
