#include "jobs.h"

int main(int argc, char** argv) {
  using namespace jobs;
  if (argc > 1 && std::string_view(argv[1]) == "hadoop-fs")
    return rankfold::run_hadoop_fs({argv + 2, argv + argc});
  return rankfold::run(
      argc, argv,
      {wordcount(), cooccur(),   compare(),     contexts(),         authors(),    search(),
       tdm(),       dedup(),     group(),       filter(),           sort(),       join(),
       distinct(),  sample(),    count(),       histogram(),        topk(),       traffic(),
       dot(),       extract(),   graph(),       pagerank(),         components(), paths(),
       degrees(),   triangles(), communities(), streaming_command()});
}
