#include "layer/objects/unseen.h"

atomic_bool makes_objects_unseen, sets_arguments_unseen, orders_unseen, writes_unseen,
    records_unseen, allocates_unseen;
