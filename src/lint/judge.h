#pragma once
#include "diagnostics/remarks.h"
