#include "jobs.h"

int main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "hadoop-fs")
    return rankfold::run_hadoop_fs({argv + 2, argv + argc});
  return rankfold::run(argc, argv, jobs::all());
}
