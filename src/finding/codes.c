#include "finding/codes.h"

const struct code *code_numbered(int number)
{
    static const struct code unknown = {0, "a code of its own",
                                        "the code is the vendor's, or an extension's"};
    for (const struct code *code = codes; code->name; code++)
        if (code->number == number)
            return code;
    return &unknown;
}
