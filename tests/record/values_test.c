/* How values are typed and copied. Also built as C++.
 *
 * Each event is recorded twice, since only a trace point's later uses take the fast path. */
#include "scenario.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __cplusplus
#include <string>
#include <string_view>
#endif

#define TWICE(...)                        \
    for (int use = 0; use < 2; use++) {   \
        ETCH_INSTANT("app", __VA_ARGS__); \
    }

enum colour {
    BELOW = -3,
    ABOVE = 4
};

static void numbers(void) {
    struct {
        int small : 3;
        unsigned flags : 5;
    } fields = {-2, 31};
    const volatile short qualified = -7;
    enum colour colour = BELOW;
    TWICE("signed", "char", (signed char)-128, "short", qualified, "int", INT_MIN, "long",
          LLONG_MIN, "enum", colour, "field", fields.small);
    TWICE("unsigned", "char", (unsigned char)255, "short", (unsigned short)65535, "int", UINT_MAX,
          "long", ULLONG_MAX, "size", sizeof(uint32_t), "field", fields.flags);
    TWICE("others", "yes", (bool)true, "no", (bool)false, "float", 0.5F, "double", -1e300, "long",
          2.5L, "infinite", (double)INFINITY, "pointer", (const int *)0x1230, "wide",
          etch_u128(0xa, UINT64_MAX));
}

static void strings(void) {
    char array[] = "array";
    const char *null = NULL;
    TWICE("texts", "literal", "caf\xc3\xa9", "array", array, "empty", "", "null", null, "part",
          etch_str("abcdef", 3), "after", 1);
    TWICE("eight", "a", "1", "b", etch_u128(0, 2), "c", "3", "d", 4, "e", "12345678", "f", 6.5, "g",
          "123456789", "h", array);
}

static void copied_at_the_call(void) {
    char text[] = "before";
    for (int use = 0; use < 2; use++) {
        memcpy(text, "before", sizeof text);
        ETCH_SCOPE("app", "span", "text", text);
        memcpy(text, "after!", sizeof text);
    }
}

static void never_read_past_their_end(void) {
    size_t page = (size_t)getpagesize();
    char *pages =
        (char *)mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + 2 * page, page, PROT_NONE) == 0);
    char *end = pages + 2 * page;
    memset(pages, 'x', 2 * page);
    for (size_t length = 0; length < 600; length++) {
        end[-1] = 'x';
        ETCH_INSTANT("app", "counted", "text", etch_str(end - length, length));
        ETCH_SCOPE("app", "counted", "text", etch_str(end - length, length));
        end[-1] = '\0';
        ETCH_INSTANT("app", "terminated", "text", end - 1 - length);
        ETCH_SCOPE("app", "terminated", "text", end - 1 - length);
    }
}

static void lone_string(void) {
    for (int use = 0; use < 2; use++) {
        ETCH_SCOPE("app", "lone", "text", argument(0));
    }
}

/* Each way of passing values, after runs of uneven length, so each meets a chunk's end at every
 * distance. */
static void shapes_across_chunks(void) {
    for (int number = 0; number < number_argument(0); number++) {
        tick(number % 7);
        ETCH_SCOPE("app", "word", "a", number);
        ETCH_SCOPE("app", "pair", "a", number, "b", -number);
        ETCH_SCOPE("app", "string", "a", etch_str("abcdefghijklmnopq", (size_t)number % 18));
        ETCH_SCOPE("app", "words", "a", number, "b", -number, "c", 3);
        ETCH_SCOPE("app", "mixed", "a", "text", "b", number);
        ETCH_INSTANT("app", "instant", "a", number);
    }
}

static void given_texts(void) {
    TWICE("given", "first", argument(0), "second", argument(1), "after", 1);
}

#ifdef __cplusplus
enum class Level : unsigned char {
    HIGH = 200
};

template <class T> static void in_template(T value) {
    ETCH_INSTANT("app", "template", "value", value);
}

static void cxx_types() {
    std::string text = "a string that is too long to be kept inline";
    TWICE("cxx", "string", text, "temporary", text + "!", "view",
          std::string_view(text).substr(2, 6), "empty", std::string_view(), "enum", Level::HIGH,
          "null", nullptr);
    in_template(1);
    in_template("one");
}

static void exception() {
    try {
        ETCH_SCOPE("app", "thrown_through");
        throw 1;
    } catch (int) {
        ETCH_INSTANT("app", "caught");
    }
}

#define CXX_SCENARIOS SCENARIO(cxx_types), SCENARIO(exception)
#else
#define CXX_SCENARIOS
#endif

SCENARIOS(SCENARIO(numbers), SCENARIO(strings), SCENARIO(copied_at_the_call),
          SCENARIO(never_read_past_their_end), SCENARIO(lone_string),
          SCENARIO(shapes_across_chunks), SCENARIO(given_texts), CXX_SCENARIOS);
