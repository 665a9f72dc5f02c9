#include "site.h"

#include <etch/etch.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    COMMENT_COUNT = 100000,
    LONGEST_WORD_BYTES = 12,
};

static char folder[PATH_MAX / 2];

int site_random(int limit) {
    static unsigned short state[3] = {1, 2, 3};
    return (int)(nrand48(state) % limit);
}

struct site_path site_article_path(int article) {
    struct site_path path;
    snprintf(path.text, sizeof path.text, "%s/%d.txt.gz", folder, article);
    return path;
}

struct site_path site_log_path(void) {
    struct site_path path;
    snprintf(path.text, sizeof path.text, "%s/access.log.gz", folder);
    return path;
}

static struct site_path database_path(void) {
    struct site_path path;
    snprintf(path.text, sizeof path.text, "%s/site.db", folder);
    return path;
}

sqlite3 *site_open_database(void) {
    sqlite3 *database;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(database_path().text, &database, flags, NULL) != SQLITE_OK) {
        errx(1, "%s: %s", database_path().text, sqlite3_errmsg(database));
    }
    return database;
}

sqlite3_stmt *site_prepare(sqlite3 *database, const char *query) {
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(database, query, -1, &statement, NULL) != SQLITE_OK) {
        errx(1, "%s: %s", query, sqlite3_errmsg(database));
    }
    return statement;
}

static void execute(sqlite3 *database, const char *query) {
    if (sqlite3_exec(database, query, NULL, NULL, NULL) != SQLITE_OK) {
        errx(1, "%s: %s", database_path().text, sqlite3_errmsg(database));
    }
}

/* `text` has room for `word_count` of the longest words. */
static void make_up_text(char *text, int word_count) {
    static const char *const syllables[] = {"an", "der", "el", "for", "in", "lo",  "ma", "ne",
                                            "or", "pre", "ri", "sta", "te", "ung", "vi", "wa"};
    for (int word = 0; word < word_count; word++) {
        for (int left = 1 + site_random(3); left > 0; left--) {
            text = stpcpy(text, syllables[site_random(16)]);
        }
        text = stpcpy(text, site_random(40) ? " " : ".\n");
    }
}

static void write_article(int article) {
    char text[SITE_ARTICLE_MAX_BYTES];
    make_up_text(text, 400 + site_random(400));
    gzFile file = gzopen(site_article_path(article).text, "wb1");
    if (!file || gzputs(file, text) < 0 || gzclose(file) != Z_OK) {
        err(1, "%s", site_article_path(article).text);
    }
}

static void write_comments(bool index_authors) {
    sqlite3 *database = site_open_database();
    execute(database, "pragma synchronous = off; begin;"
                      "create table comment (article integer, author integer, body text)");
    sqlite3_stmt *insert = site_prepare(database, "insert into comment values (?, ?, ?)");
    for (int comment = 0; comment < COMMENT_COUNT; comment++) {
        char body[8 * LONGEST_WORD_BYTES];
        make_up_text(body, 8);
        sqlite3_bind_int(insert, 1, comment % SITE_ARTICLE_COUNT);
        sqlite3_bind_int(insert, 2, site_random(SITE_USER_COUNT));
        sqlite3_bind_text(insert, 3, body, -1, SQLITE_TRANSIENT);
        if (sqlite3_step(insert) != SQLITE_DONE) {
            errx(1, "%s: %s", database_path().text, sqlite3_errmsg(database));
        }
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    execute(database, "create index comment_by_article on comment (article)");
    if (index_authors) {
        execute(database, "create index comment_by_author on comment (author)");
    }
    execute(database, "commit");
    sqlite3_close(database);
}

static void remove_site(void) {
    for (int article = 0; article < SITE_ARTICLE_COUNT; article++) {
        unlink(site_article_path(article).text);
    }
    unlink(database_path().text);
    unlink(site_log_path().text);
    rmdir(folder);
}

void site_create(bool index_authors) {
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/etch-server-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder)) {
        err(1, "%s", folder);
    }
    atexit(remove_site);

    ETCH_BEGIN("setup", "write articles", "count", SITE_ARTICLE_COUNT);
    for (int article = 0; article < SITE_ARTICLE_COUNT; article++) {
        write_article(article);
    }
    ETCH_NEXT("setup", "write comments", "count", COMMENT_COUNT);
    write_comments(index_authors);
    ETCH_END("setup");
}
