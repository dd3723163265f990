/* Makes a finding of a message's templates. These fields stand for facts, and all else is text:
 *
 *   {operation} {operand} {type}   the site's
 *   {line}                         the site's line
 *   {other}                        the operation of the site whose number is the record's first
 * value {object}                       the object that the record names {lane} the record's
 * `object`, for a check that keeps a lane there {0} {1} {2}                    its `where`,
 * `extent` and `base`, as the site's `value_types` say */
#pragma once
#include "layer/wording/checks.h"

wording describe_by_template;
