#pragma once

#include <string>
#include <vector>

namespace rankfold {

// Does what `hadoop fs` does with these arguments, in $RANKFOLD_HDFS, and returns its exit status.
// It needs no MPI.
int run_hadoop_fs(const std::vector<std::string>& arguments);

}  // namespace rankfold
