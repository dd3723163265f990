#pragma once
#include "protocol/remarks.h"
