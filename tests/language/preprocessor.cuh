#pragma once

// Included twice by preprocessor.cu.
constexpr int included_once = __LINE__;
#define FROM_HEADER(x) ((x) + included_once)
