/* What clsan-rewrite says of a unit when it is asked, as in protocol/rewriting.h:
 *
 *   "lint", (topics, macros), unit      gives  "ok", remarks
 *   "layout", kernel, units             gives  "ok", the layouts of docs/captures.md, as JSON
 *
 * The macros are used if the unit is only an order. The remarks are a JSON array of
 * {"topic", "text", "hint", "site"}, where the site may be missing. */
#pragma once

/* Clang does not accept it. With "log", the text is a line of the preprocessor's. */
#define TOPIC_ERROR "e"
/* It uses an "ability", or an "amount" of a "limit". */
#define TOPIC_NEED "n"
/* Not every device would build it. With an "ability", one that has that would. */
#define TOPIC_DOUBT "p"
/* Clang can see that its behaviour is undefined. */
#define TOPIC_UNDEFINED "u"
