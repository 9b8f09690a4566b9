#pragma once

#include "rankfold/checkpoint/stage_run.h"
#include "rankfold/encoding/field_visitor.h"

namespace rankfold::detail {

template <class K, class V>
StageKind stage_of(const char* name, Loading loading = Loading::evenly) {
  return {name, &typeid(std::pair<K, V>), Text<K>, loading};
}

}  // namespace rankfold::detail
