/* The content that the server serves, made up from a fixed seed: articles as gzip files, and their
 * comments in an SQLite database. */
#ifndef SERVER_SITE_H
#define SERVER_SITE_H

#include <limits.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    SITE_ARTICLE_COUNT = 2000,
    SITE_USER_COUNT = 5000,
    SITE_ARTICLE_MAX_BYTES = 16384,
};

struct site_path {
    char text[PATH_MAX];
};

/* Fills a new temporary folder, which is removed at exit. */
void site_create(bool index_authors);
struct site_path site_article_path(int article);
struct site_path site_log_path(void);
/* A connection for one thread. */
sqlite3 *site_open_database(void);
sqlite3_stmt *site_prepare(sqlite3 *database, const char *query);

/* The next of a fixed series of numbers below `limit`. For the main thread only. */
int site_random(int limit);

#endif
