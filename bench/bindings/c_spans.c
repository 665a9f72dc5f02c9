/* The bursts of rust_spans.rs in C, which call the same copy of the library. */
#include <etch/etch.h>

void c_off(int count) {
    for (int i = 0; i < count; i++) {
        ETCH_SCOPE("disabled-by-default-bench", "off", "i", i);
    }
}

void c_span(int count) {
    for (int i = 0; i < count; i++) {
        ETCH_SCOPE("bench", "span");
    }
}

void c_integers(int count) {
    for (int i = 0; i < count; i++) {
        ETCH_SCOPE("bench", "integers", "i", i, "j", i + 1);
    }
}

void c_string(int count) {
    for (int i = 0; i < count; i++) {
        ETCH_SCOPE("bench", "string", "s", "01234567890123456789012345678901");
    }
}

void c_instant(int count) {
    for (int i = 0; i < count; i++) {
        ETCH_INSTANT("bench", "instant");
    }
}

void c_async(int count) {
    for (int i = 0; i < count; i++) {
        ETCH_ASYNC_BEGIN("bench", "async", i);
        ETCH_ASYNC_END("bench", "async", i);
    }
}
