#include "files/white.h"

#include "common/messages.h"

#include <math.h>

// Sharpening and resizing overshoot white by up to this factor.
#define OVERSHOOT 1.25
// Values up to this are taken for those of a picture whose white is 1.
#define NEAR_ONE 2

struct survey {
    double darkest, brightest;
    size_t count, bright; // the second are past NEAR_ONE
    bool has_fractions;
};

struct setting white_setting(struct white *white)
{
    return (struct setting){"white",
                            "VALUE",
                            "the value of white in IN (default: by its type, or by its values)",
                            .number = &white->given,
                            .least = 1e-30,
                            .most = 1e30};
}

static void survey_add(struct survey *survey, const struct array *picture)
{
    for (size_t i = 0, count = picture->type >= F32 ? array_values(picture) : 0; i < count; i++) {
        const double value = array_get(picture, i);
        if (!isfinite(value))
            continue;
        survey->darkest = value < survey->darkest ? value : survey->darkest;
        survey->brightest = value > survey->brightest ? value : survey->brightest;
        survey->count++;
        survey->bright += value > NEAR_ONE;
        survey->has_fractions = survey->has_fractions || value != floor(value);
    }
}

static double judge(const struct survey *survey)
{
    const double brightest = survey->brightest;
    if (brightest <= NEAR_ONE)
        return 1;
    // Fractions that swing about 0 are no picture's levels, and a few bright ones are highlights.
    if (survey->has_fractions && (survey->darkest < -brightest / 2 || brightest < 16 ||
                                  survey->bright < survey->count / 100))
        return 1;
    const double allowed = survey->has_fractions ? OVERSHOOT : 1;
    return brightest <= allowed * UINT8_MAX    ? UINT8_MAX
           : brightest <= allowed * UINT16_MAX ? UINT16_MAX
                                               : brightest;
}

double white_of(struct white *white, const struct picture_reader *reader,
                const struct array *picture)
{
    if (white->given > 0)
        return white->given;
    if (picture->type < F32)
        return type_white(picture->type);
    if (white->found > 0)
        return white->found;

    struct survey survey = {0};
    survey_add(&survey, picture);
    if (reader->pages > 1) {
        struct picture_reader *again = picture_reader_open(reader->path, AS_PICTURES);
        for (size_t i = 0; i < again->pages; i++) {
            struct array page = picture_reader_read(again, i);
            survey_add(&survey, &page);
            array_free(&page);
        }
        picture_reader_close(again);
    }
    white->found = judge(&survey);
    const bool is_usual = picture->is_whole && white->found == UINT8_MAX && survey.darkest == 0;
    if (survey.brightest > NEAR_ONE && !is_usual)
        note(
            "%s: values reach %.6g, and 0 to %.6g is taken as black to white; --white sets another",
            reader->path, survey.brightest, white->found);
    return white->found;
}
