#pragma once
#include "diagnostics/build_log.h"
