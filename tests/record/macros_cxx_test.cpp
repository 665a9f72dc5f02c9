#include "macros_test.c" // NOLINT(bugprone-suspicious-include)
