#include "sample.h"

#include "unwind/modules.h"
#include "unwind/unwinder.h"

#include <etch/extension.h>

struct frame_list {
    uint64_t module_ids[STACKS_SAMPLE_MOST_MODULES];
    unsigned module_count;
    uint8_t bytes[sizeof((struct sample){0}.body)];
    size_t length;
    unsigned count;
};

void sample_start(struct sample *sample, pid_t tid, const char *thread_name, unsigned flags) {
    sample->header = (struct stacks_sample){.tid = (uint32_t)tid, .flags = (uint8_t)flags};
    memcpy(sample->header.thread_name, thread_name,
           strnlen(thread_name, STACKS_THREAD_NAME_BYTES - 1));
    sample->body_bytes = 0;
}

/* False if there is no room. */
static bool frame_list_add(struct frame_list *list, uint64_t module_id, uint64_t offset) {
    unsigned module = 0;
    while (module < list->module_count && list->module_ids[module] != module_id) {
        module++;
    }
    size_t id_bytes = (list->module_count + 1) * sizeof module_id;
    if (module == STACKS_SAMPLE_MOST_MODULES ||
        id_bytes + list->length + STACKS_FRAME_MOST_BYTES > sizeof list->bytes) {
        return false;
    }
    if (module == list->module_count) {
        list->module_ids[list->module_count++] = module_id;
    }
    uint8_t *end =
        stacks_frame_write(list->bytes + list->length, (struct stacks_frame){module, offset});
    list->length = (size_t)(end - list->bytes);
    list->count++;
    return true;
}

void sample_set_stack(struct sample *sample, const struct stack_copy *copy) {
    static struct backtrace backtrace;
    static struct frame_list list;
    unwinder_refresh();
    unwinder_unwind(copy, &backtrace);

    list.module_count = list.count = list.length = 0;
    bool has_room = true;
    for (size_t i = 0; has_room && i < backtrace.count; i++) {
        uintptr_t address = backtrace.addresses[i];
        const struct module *module = modules_find(address);
        if (!module) {
            has_room = frame_list_add(&list, modules_generated_code_id(), address);
        } else if (!module->is_interposer || i == 0) {
            has_room = frame_list_add(&list, module->id, address - module->bias);
        }
    }
    size_t id_bytes = list.module_count * sizeof *list.module_ids;
    memcpy(sample->body, list.module_ids, id_bytes);
    memcpy(sample->body + id_bytes, list.bytes, list.length);
    sample->body_bytes = id_bytes + list.length;
    sample->header.module_count = (uint8_t)list.module_count;
    sample->header.frame_count = (uint16_t)list.count;
    sample->header.flags |= backtrace.is_truncated || !has_room ? STACKS_TRUNCATED : 0;
}

void sample_record(struct sample *sample, int64_t time_ns, int64_t weight_ns) {
    sample->header.time_ns = time_ns;
    sample->header.weight_ns = weight_ns;
    const char *bytes = (const char *)sample + offsetof(struct sample, header);
    etch_extension_record(STACKS_SAMPLE, bytes, sizeof sample->header + sample->body_bytes);
}
