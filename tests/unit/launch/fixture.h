/* What these tests share: a session, and a twin that no rewriter made. */
#pragma once
#include "finding/kinds.h"
#include "layer/twins/twin.h"

#include <setjmp.h>

#include <cmocka.h>

/* Held for ever, so that the code under test may hold and drop it. */
extern struct twin twin;

/* Gives each test a new session with the default checks, a new twin, and a driver that knows
 * nothing of its device. */
int start_afresh(void **state);

#define TEST(name) cmocka_unit_test_setup(name, start_afresh)
