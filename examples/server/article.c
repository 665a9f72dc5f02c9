#include "article.h"

#include "site.h"

#include <etch/etch.h>

#include <err.h>
#include <gc/gc.h>
#include <stdatomic.h>
#include <string.h>
#include <zlib.h>

enum {
    CACHE_SLOT_COUNT = 512
};

static _Atomic(const struct article *) cache[CACHE_SLOT_COUNT];

static void *allocate(size_t bytes) {
    void *memory = GC_MALLOC(bytes);
    if (!memory) {
        errx(1, "out of memory");
    }
    return memory;
}

static void read_text(int id, char text[SITE_ARTICLE_MAX_BYTES]) {
    ETCH_SCOPE("io", "read", "article", id);
    struct site_path path = site_article_path(id);
    gzFile file = gzopen(path.text, "rb");
    int length = file ? gzread(file, text, SITE_ARTICLE_MAX_BYTES - 1) : -1;
    if (length < 0) {
        err(1, "%s", path.text);
    }
    gzclose(file);
    text[length] = '\0';
    ETCH_ARGS("io", "bytes", length);
}

static struct word *parse(const char *text) {
    ETCH_SCOPE("server", "parse");
    struct word *words = NULL;
    for (struct word **end = &words; *text; end = &(*end)->next) {
        size_t length = strcspn(text, " \n");
        *end = allocate(sizeof **end + length + 1);
        memcpy((*end)->text, text, length);
        (*end)->ends_paragraph = text[length] == '\n';
        text += length + (text[length] != '\0');
    }
    return words;
}

const struct article *article_get(int id) {
    const struct article *cached = atomic_load(&cache[id % CACHE_SLOT_COUNT]);
    if (cached && cached->id == id) {
        return cached;
    }
    ETCH_SCOPE("server", "load");
    char text[SITE_ARTICLE_MAX_BYTES];
    read_text(id, text);
    struct article *article = allocate(sizeof *article);
    article->id = id;
    article->words = parse(text);
    atomic_store(&cache[id % CACHE_SLOT_COUNT], article);
    return article;
}
