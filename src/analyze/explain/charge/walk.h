/* Charges each instant of some spans to one cause. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHARGE_WALK_H
#define ETCH_ANALYZE_EXPLAIN_CHARGE_WALK_H

#include "analyze/explain/charge/charger.h"
#include "analyze/explain/choose/subjects.h"

/* The causes of the difference between the slow subjects' mean and the typical ones'. */
struct causes walk_subjects(const struct charge_sources *sources, const struct subjects *subjects);
/* The causes of all of one span's time. */
struct causes walk_span(const struct charge_sources *sources, uint32_t row);

#endif
