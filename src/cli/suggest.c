#include "cli/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum {
    LONGEST_WORD = 96
};

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool alike(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* How many insertions, deletions, replacements and swaps lie between them, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        for (size_t k = 0; k <= b_length; k++) {
            if (i == 0 || k == 0) {
                row[k] = i + k;
                continue;
            }
            row[k] =
                least(least(above[k], row[k - 1]) + 1, above[k - 1] + !alike(a[i - 1], b[k - 1]));
            if (i > 1 && k > 1 && alike(a[i - 1], b[k - 2]) && alike(a[i - 2], b[k - 1])) {
                row[k] = least(row[k], rows[(i + 1) % 3][k - 2] + 1);
            }
        }
    }
    return rows[a_length % 3][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate) {
    size_t typed_length = strlen(suggestion->typed);
    size_t length = strlen(candidate);
    size_t allowed = typed_length < 3 ? 1 : 1 + typed_length / 4;
    size_t distance = allowed + 1;
    if (typed_length <= LONGEST_WORD && length <= LONGEST_WORD &&
        length <= typed_length + allowed) {
        distance = edit_distance(suggestion->typed, typed_length, candidate, length);
    }
    if (distance > allowed) {
        /* A part of a name is a worse match than any misspelling. */
        if (typed_length < 3 || !strcasestr(candidate, suggestion->typed)) {
            return;
        }
        distance = allowed + length;
    }
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
