/* One marker an instruction set. As signed bytes, both the control characters and the bytes above
 * ASCII are less than a space, so three comparisons find every stop. */
#include "base/json_stops.h"

#include "base/memory.h"

#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>

static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2");
}

__attribute__((target("avx2"))) static void mark_avx2(const char *text, size_t length,
                                                      uint8_t *stops) {
    for (size_t i = 0; i < length; i += sizeof(__m256i)) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(text + i));
        __m256i quotes = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('"'));
        __m256i backslashes = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\'));
        __m256i unusual = _mm256_cmpgt_epi8(_mm256_set1_epi8(' '), bytes);
        __m256i all = _mm256_or_si256(_mm256_or_si256(quotes, backslashes), unusual);
        uint32_t bits = (uint32_t)_mm256_movemask_epi8(all);
        memcpy(stops + i / 8, &bits, sizeof bits);
    }
}

static void mark_sse2(const char *text, size_t length, uint8_t *stops) {
    for (size_t i = 0; i < length; i += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(text + i));
        __m128i quotes = _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"'));
        __m128i backslashes = _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'));
        __m128i unusual = _mm_cmplt_epi8(bytes, _mm_set1_epi8(' '));
        __m128i all = _mm_or_si128(_mm_or_si128(quotes, backslashes), unusual);
        uint16_t bits = (uint16_t)_mm_movemask_epi8(all);
        memcpy(stops + i / 8, &bits, sizeof bits);
    }
}

#elif defined(__aarch64__)
#include <arm_neon.h>

/* Each stop becomes the value of its bit within a byte of the result. */
static uint8x16_t weigh_neon(const char *text) {
    static const uint8_t weights[] = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    int8x16_t bytes = vld1q_s8((const int8_t *)text);
    uint8x16_t quotes = vceqq_s8(bytes, vdupq_n_s8('"'));
    uint8x16_t backslashes = vceqq_s8(bytes, vdupq_n_s8('\\'));
    uint8x16_t unusual = vcltq_s8(bytes, vdupq_n_s8(' '));
    return vandq_u8(vorrq_u8(vorrq_u8(quotes, backslashes), unusual), vld1q_u8(weights));
}

/* NEON has no instruction that gathers bits; three rounds of adding neighbours do it. */
static void mark_neon(const char *text, size_t length, uint8_t *stops) {
    for (size_t i = 0; i < length; i += JSON_STOPS_BLOCK_BYTES) {
        uint8x16_t low = vpaddq_u8(weigh_neon(text + i), weigh_neon(text + i + 16));
        uint8x16_t high = vpaddq_u8(weigh_neon(text + i + 32), weigh_neon(text + i + 48));
        uint8x16_t fours = vpaddq_u8(low, high);
        vst1_u8(stops + i / 8, vget_low_u8(vpaddq_u8(fours, fours)));
    }
}
#endif

static void mark_scalar(const char *text, size_t length, uint8_t *stops) {
    for (size_t i = 0; i < length; i += 8) {
        unsigned bits = 0;
        for (unsigned bit = 0; bit < 8; bit++) {
            uint8_t byte = (uint8_t)text[i + bit];
            bits |= (unsigned)(byte == '"' || byte == '\\' || byte < ' ' || byte >= 0x80) << bit;
        }
        stops[i / 8] = (uint8_t)bits;
    }
}

static const struct json_stops_method methods[] = {
#if defined(__x86_64__)
    {"avx2", mark_avx2, has_avx2},
    {"sse2", mark_sse2, NULL},
#elif defined(__aarch64__)
    {"neon", mark_neon, NULL},
#endif
    {"scalar", mark_scalar, NULL},
};

const struct json_stops_method *json_stops_methods(size_t *count) {
    *count = COUNT_OF(methods);
    return methods;
}

void json_stops_mark(const char *text, size_t length, uint8_t *stops) {
    const struct json_stops_method *method = methods;
    while (method->is_available && !method->is_available()) {
        method++;
    }
    method->mark(text, length, stops);
}
