#include "values_test.c" // NOLINT(bugprone-suspicious-include)
