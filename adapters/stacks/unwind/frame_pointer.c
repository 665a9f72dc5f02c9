/* The frame pointer points at a pair of words: its old value, and the return address. So the search
 * is for a word that follows a call instruction. Local variables may hold stale return addresses,
 * so it starts above those that the prologue made room for. */
#include "unwind/frame_pointer.h"

#include "unwind/modules.h"

#if defined(__x86_64__)

enum {
    PROLOGUE_BYTES = 64,
    LONGEST_CALL_BYTES = 7,
    FRAME_ALIGNMENT = 16,
    /* Registers pushed between the frame pointer and the locals, and arguments pushed below. */
    PUSHED_MOST_BYTES = 96,
};

/* The operand of the prologue's `sub $N, %rsp`, or 0. */
static size_t local_bytes(uintptr_t function) {
    unsigned char code[PROLOGUE_BYTES + sizeof(int32_t) + 3];
    if (!modules_read(function, code, sizeof code)) {
        return 0;
    }
    for (size_t i = 0; i < PROLOGUE_BYTES; i++) {
        int32_t operand = 0;
        if (memcmp(code + i, "\x48\x83\xec", 3) == 0) {
            operand = code[i + 3] < 0x80 ? code[i + 3] : 0;
        } else if (memcmp(code + i, "\x48\x81\xec", 3) == 0) {
            memcpy(&operand, code + i + 3, sizeof operand);
        }
        if (operand > 0) {
            return (size_t)operand;
        }
        if (code[i] == 0xe8 && i >= 4) { /* a call, most likely: the prologue is over */
            break;
        }
    }
    return 0;
}

/* The length of the instruction at `code` if it is `call *operand`, else 0. */
static size_t indirect_call_bytes(const unsigned char *code, size_t available) {
    if (code[0] != 0xff || (code[1] >> 3 & 7) != 2) {
        return 0;
    }
    unsigned mode = code[1] >> 6;
    bool has_index = mode != 3 && (code[1] & 7) == 4;
    unsigned base = (has_index && available > 2 ? code[2] : code[1]) & 7;
    bool has_long_displacement = mode == 2 || (mode == 0 && base == 5);
    return 2 + has_index + (has_long_displacement ? 4 : mode == 1);
}

/* Could a call of `function` return to `address`? A direct call of something else can reach it
 * through the PLT or a tail call, which is believed only where the return address is expected. */
static bool is_return_address(uintptr_t address, uintptr_t function, bool is_expected) {
    unsigned char code[LONGEST_CALL_BYTES];
    if (!modules_read(address - sizeof code, code, sizeof code)) {
        return false;
    }
    int32_t distance;
    memcpy(&distance, code + sizeof code - sizeof distance, sizeof distance);
    uintptr_t target = address + (uintptr_t)(intptr_t)distance;
    if (code[sizeof code - sizeof distance - 1] == 0xe8 && modules_find(target)) {
        return target == function || is_expected;
    }
    for (size_t length = 2; length <= sizeof code; length++) {
        if (indirect_call_bytes(code + sizeof code - length, length) == length) {
            return true;
        }
    }
    return false;
}

uintptr_t frame_pointer_find(const struct stack_copy *copy, uintptr_t function, uintptr_t sp) {
    uintptr_t lowest = (sp + local_bytes(function) + FRAME_ALIGNMENT - 1) & -FRAME_ALIGNMENT;
    uintptr_t address;
    for (uintptr_t fp = lowest; stack_copy_read(copy, fp + sizeof fp, &address);
         fp += FRAME_ALIGNMENT) {
        if (is_return_address(address, function, fp - lowest <= PUSHED_MOST_BYTES)) {
            return fp;
        }
    }
    return 0;
}

#else

/* The pair is at the bottom of a frame that has no arguments or arrays below it. */
uintptr_t frame_pointer_find(const struct stack_copy *copy, uintptr_t function, uintptr_t sp) {
    (void)function;
    uintptr_t address;
    return stack_copy_read(copy, sp + sizeof sp, &address) && modules_find(address) ? sp : 0;
}

#endif
