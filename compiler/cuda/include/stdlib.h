#pragma once
#include <ptxlens/c_library.h>
