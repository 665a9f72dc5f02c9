/* Articles, parsed into lists of words on the collected heap, with a cache in front of the files.
 * An article never changes and nobody frees it, so workers share them without a lock. */
#ifndef SERVER_ARTICLE_H
#define SERVER_ARTICLE_H

#include <stdbool.h>

struct word {
    struct word *next;
    bool ends_paragraph;
    char text[];
};

struct article {
    int id;
    struct word *words;
};

const struct article *article_get(int id);

#endif
