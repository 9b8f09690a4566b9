#pragma once

#include "rankfold/engine/sort/vector_sort.h"

namespace rankfold {

using detail::vector_sort;

}  // namespace rankfold
