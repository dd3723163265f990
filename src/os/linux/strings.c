#include "os/strings.h"

#include <fnmatch.h>
#include <iconv.h>
#include <stdint.h>

bool os_wildcards_match(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, 0) == 0;
}

size_t os_to_utf8(const char *encoding, const char *from, size_t length, char *to, size_t room)
{
    iconv_t converter = iconv_open("UTF-8//IGNORE", encoding);
    size_t left = room;
    if ((intptr_t)converter == -1)
        return 0;
    iconv(converter, (char **)&from, &length, &to, &left);
    iconv_close(converter);
    return room - left;
}
