// Counts the checks that fail, and says which.

#include <cmm.h>
#include <stdio.h>

static int failures;

static void expect(bool holds, int line) {
    if (!holds) fprintf(stderr, "line %d failed; the last message is: %s\n", line, cmm_error_message());
    failures += !holds;
}

#define EXPECT(condition) expect(condition, __LINE__)
#define OK(call) EXPECT((call) == CMM_OK)
