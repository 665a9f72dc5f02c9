#include "record/control/session_file.h"

#include "format/files/claim.h"
#include "record/event/usage.h"
#include "record/os/scheduler.h"

RARE int session_set_pattern(struct session *session, const char *path) {
    char *text = session->pattern.text;
    if (path[0] != '/') {
        if (!getcwd(text, sizeof session->pattern.text - 1)) {
            return -errno;
        }
        session->literal_bytes = strlen(text) + 1;
        text[session->literal_bytes - 1] = '/';
    }
    if (session->literal_bytes + strlen(path) >= sizeof session->pattern.text) {
        return -ENAMETOOLONG;
    }
    memcpy(text + session->literal_bytes, path, strlen(path) + 1);
    return 0;
}

int session_base_path(const struct session *session, struct trace_path *path) {
    return trace_path_expand(path, session->pattern.text, session->literal_bytes);
}

RARE uint32_t session_path_hash(const struct session *session) {
    return checksum(session->pattern.text, strlen(session->pattern.text));
}

/* Returns the descriptor of a new file, and sets `path` to its name. */
static int claim_file(const struct session *session, bool is_forked, struct trace_path *path) {
    struct trace_path wanted;
    int result = session_base_path(session, &wanted);
    if (result != 0) {
        return result;
    }
    bool is_reserved = (uint32_t)session->family.id == session_path_hash(session);
    if (is_forked || is_reserved) {
        bool has_own_name = strstr(session->pattern.text + session->literal_bytes, "%p");
        *path = wanted;
        result = has_own_name ? trace_create(wanted.text) : -EEXIST;
        return result == -EEXIST ? trace_claim_beside(path, wanted.text) : result;
    }
    /* A symbolic link is followed, so that it is the old trace that is replaced and not the link.
     */
    struct stat status;
    if (lstat(wanted.text, &status) == 0 && S_ISLNK(status.st_mode) &&
        realpath(wanted.text, path->text)) {
        wanted = *path;
    }
    return trace_claim(path, wanted.text);
}

RARE int session_open_store(struct session *session, int descriptor, bool is_forked) {
    struct store *store = store_create();
    int result = store ? 0 : -ENOMEM;
    if (store && session->pattern.text[0]) {
        descriptor = claim_file(session, is_forked, &store->path);
        result = descriptor < 0 ? descriptor : 0;
    }
    if (result == 0) {
        struct file_header header = {
            .mode = session->is_ring ? FILE_RING : FILE_STREAM,
            .state = is_forked ? FILE_UNUSED : FILE_OPEN,
            .family_id = session->family.id,
            .path_hash = session_path_hash(session),
            .parent_pid = (uint32_t)getppid(),
            .flags = is_forked ? FILE_IS_FORKED : 0,
            .context = usage_is_on() ? scheduler_context() : FILE_CONTEXT_NONE,
        };
        result = store_open(store, descriptor, session->max_bytes, header);
        if (result != 0 && store->path.text[0]) {
            unlink(store->path.text);
        }
    } else if (descriptor >= 0) {
        file_close(descriptor);
    }
    if (store && result != 0) {
        pages_free_deferred(&store->deferred);
    }
    STORE(&session->store, result == 0 ? store : NULL);
    return result;
}
