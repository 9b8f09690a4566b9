#pragma once

#include "rankfold/text/unicode.h"

namespace rankfold {

using detail::fold_case;
using detail::require_utf8;
using detail::shape_of;

}  // namespace rankfold
