#pragma once
#include "protocol/flatten.h"
