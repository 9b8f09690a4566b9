#pragma once

#include <filesystem>

#include "rankfold/report/report.h"
#include "rankfold/streaming/config/spec.h"

namespace rankfold::detail::streaming {

// Makes each command's argv ready to spawn, or says what is missing. A relative name is sought
// among the shipped files, then on the PATH, and last in the current directory, as Hadoop's local
// runner would.
void locate_programs(Spec& spec, const std::filesystem::path& shipped, Report& report);

// For the end of a message, if the command seems to have been written for a shell.
std::string shell_hint(const Program& program);

}  // namespace rankfold::detail::streaming
