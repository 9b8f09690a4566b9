#pragma once

#include "rankfold/engine/vector_sort.h"

namespace rankfold {

using detail::vector_sort;

}  // namespace rankfold
