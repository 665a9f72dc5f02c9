#include "worker.h"

#include "access_log.h"
#include "article.h"
#include "queue.h"
#include "site.h"

#include <etch/etch.h>

#include <err.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum {
    PAGE_MAX_BYTES = 2 * SITE_ARTICLE_MAX_BYTES
};

struct page {
    size_t length;
    char text[PAGE_MAX_BYTES];
};

/* What a worker keeps from one job to the next. */
struct desk {
    sqlite3_stmt *comments_by_article;
    sqlite3_stmt *comments_by_author;
    z_stream deflater;
    struct page page;
};

static void page_add(struct page *page, const char *text) {
    size_t length = strnlen(text, sizeof page->text - page->length);
    memcpy(page->text + page->length, text, length);
    page->length += length;
}

static void add_article(struct page *page, const struct article *article) {
    ETCH_SCOPE("server", "render");
    page_add(page, "<p>");
    for (const struct word *word = article->words; word; word = word->next) {
        page_add(page, word->text);
        page_add(page, word->ends_paragraph ? "\n<p>" : " ");
    }
}

static void add_comments(struct page *page, sqlite3_stmt *query, int id) {
    ETCH_SCOPE("db", "query", "sql", sqlite3_sql(query));
    int row_count = 0;
    int status;
    sqlite3_bind_int(query, 1, id);
    while ((status = sqlite3_step(query)) == SQLITE_ROW) {
        page_add(page, "\n<blockquote>");
        page_add(page, (const char *)sqlite3_column_text(query, 0));
        page_add(page, "</blockquote>");
        row_count++;
    }
    if (status != SQLITE_DONE) {
        errx(1, "%s: %s", sqlite3_sql(query), sqlite3_errstr(status));
    }
    sqlite3_reset(query);
    ETCH_ARGS("db", "rows", row_count, "scanned_rows",
              sqlite3_stmt_status(query, SQLITE_STMTSTATUS_FULLSCAN_STEP, true));
}

static size_t compress_page(z_stream *deflater, struct page *page) {
    ETCH_SCOPE("server", "compress", "bytes", page->length);
    unsigned char response[2 * PAGE_MAX_BYTES];
    deflateReset(deflater);
    deflater->next_in = (unsigned char *)page->text;
    deflater->avail_in = (unsigned)page->length;
    deflater->next_out = response;
    deflater->avail_out = sizeof response;
    if (deflate(deflater, Z_FINISH) != Z_STREAM_END) {
        errx(1, "cannot compress a page");
    }
    return deflater->total_out;
}

/* Returns the size of the response. */
static size_t serve(struct desk *desk, const struct job *job) {
    ETCH_SCOPE("job", "job", "page", job->kind == JOB_ARTICLE ? "article" : "profile", "id",
               job->id);
    ETCH_LINK_IN("job", job->link);
    desk->page.length = 0;
    if (job->kind == JOB_ARTICLE) {
        add_article(&desk->page, article_get(job->id));
        add_comments(&desk->page, desk->comments_by_article, job->id);
    } else {
        add_comments(&desk->page, desk->comments_by_author, job->id);
    }
    size_t sent_bytes = compress_page(&desk->deflater, &desk->page);
    access_log_add(job, sent_bytes);
    return sent_bytes;
}

void *worker_run(void *argument) {
    struct worker *worker = argument;
    char name[32];
    snprintf(name, sizeof name, "worker %d", worker->number);
    etch_thread_name(name);

    sqlite3 *database = site_open_database();
    struct desk desk = {
        .comments_by_article = site_prepare(
            database, "select body from comment where article = ? order by rowid desc limit 5"),
        .comments_by_author = site_prepare(database, "select body from comment where author = ?"),
    };
    if (deflateInit(&desk.deflater, Z_DEFAULT_COMPRESSION) != Z_OK) {
        errx(1, "out of memory");
    }

    for (struct job job; queue_pop(&job);) {
        worker->sent_bytes += serve(&desk, &job);
    }

    deflateEnd(&desk.deflater);
    sqlite3_finalize(desk.comments_by_article);
    sqlite3_finalize(desk.comments_by_author);
    sqlite3_close(database);
    return NULL;
}
