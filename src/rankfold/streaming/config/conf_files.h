#pragma once

#include <string>
#include <vector>

#include "rankfold/streaming/config/properties.h"

namespace rankfold::detail::streaming {

// Reads Hadoop's XML files. A later value replaces an earlier one, unless that was final.
Properties read_conf_files(const std::vector<std::string>& paths);

}  // namespace rankfold::detail::streaming
