/* A thread's general registers, numbered as DWARF and libunwind number them. */
#ifndef ETCH_STACKS_UNWIND_REGISTERS_H
#define ETCH_STACKS_UNWIND_REGISTERS_H

#include <stdint.h>
#include <ucontext.h>

enum {
#if defined(__x86_64__)
    REGISTER_FP = 6,
    REGISTER_SP = 7,
    REGISTER_PC = 16,
#elif defined(__aarch64__)
    REGISTER_FP = 29,
    REGISTER_SP = 31,
    REGISTER_PC = 32,
#endif
    REGISTER_COUNT
};

struct registers {
    uint64_t known; /* a bit for each */
    uintptr_t values[REGISTER_COUNT];
};

static inline void registers_set(struct registers *registers, unsigned number, uintptr_t value) {
    registers->values[number] = value;
    registers->known |= UINT64_C(1) << number;
}

static inline void registers_from_context(struct registers *registers, const ucontext_t *context) {
    const mcontext_t *machine = &context->uc_mcontext;
#if defined(__x86_64__)
    static const int places[REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                               REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                               REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        registers_set(registers, number, (uintptr_t)machine->gregs[places[number]]);
    }
#elif defined(__aarch64__)
    for (unsigned number = 0; number < REGISTER_SP; number++) {
        registers_set(registers, number, machine->regs[number]);
    }
    registers_set(registers, REGISTER_SP, machine->sp);
    registers_set(registers, REGISTER_PC, machine->pc);
#endif
}

#endif
